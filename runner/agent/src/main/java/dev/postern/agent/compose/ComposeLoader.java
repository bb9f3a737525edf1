package dev.postern.agent.compose;

import dev.postern.document.Document;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Joins Compose files into one model, by override, include and extends. */
final class ComposeLoader {
  private static final int MAX_FILES = 32;
  private static final int MAX_DEPTH = 8;
  private static final int MAX_SERVICES = 100;
  private static final List<String> SECTIONS = List.of("services", "secrets", "configs");

  /** A file means something else for each directory and each set of variables. */
  private record Reading(String file, String directory, Variables variables) {}

  private final SourceFiles files;
  private final EnvFiles envFiles;
  private final Map<Reading, Value> parsed = new HashMap<>();

  ComposeLoader(EnvFiles envFiles) {
    this.files = envFiles.files();
    this.envFiles = envFiles;
  }

  /** The paths in all of the files start from the first one's directory. */
  Value load(List<String> paths, Variables ofJob) throws IOException {
    String directory = SourcePaths.parent(paths.getFirst());
    Variables variables =
        withDotEnv(directory, ofJob).over(Map.of("PWD", ".", "COMPOSE_PROJECT_NAME", "app"));
    return merged(paths, new Place(paths.getFirst(), directory, variables, 1), List.of());
  }

  private Variables withDotEnv(String directory, Variables outer) throws IOException {
    return outer.over(
        envFiles.read(SourcePaths.join(directory, ".env"), outer, Map.of()).orElse(Map.of()));
  }

  /** {@code from} is where the files are named, with the directory and variables that they get. */
  private Value merged(List<String> paths, Place from, List<String> including) throws IOException {
    Value model = new Value.Entries(from, Map.of(), Set.of());
    for (String path : paths) {
      List<String> chain = longer(including, path, from, "include");
      Value file = parse(path, from);
      for (Value include : file.get("include").items()) {
        model = model.mergedWith(included(include, chain));
      }
      model = model.mergedWith(sections(file));
      requireFewServices(model);
    }
    return model;
  }

  private Value included(Value include, List<String> chain) throws IOException {
    List<String> paths =
        include.orKey("path").items().stream().map(path -> path.pathInside("include")).toList();
    Place place = include.place();
    if (paths.isEmpty()) {
      throw place.problem("include needs a path");
    }
    Value given = include.option("project_directory");
    String directory =
        given.isPresent()
            ? given.pathInside("project_directory")
            : SourcePaths.parent(paths.getFirst());
    Map<String, String> read = Map.of();
    for (Value file : include.option("env_file").items()) {
      read =
          envFiles
              .read(file.pathInside("env_file"), place.variables(), read)
              .orElseThrow(() -> file.place().problem("the repository has no file " + file.text()));
    }
    Variables variables =
        include.option("env_file").isPresent()
            ? place.variables().over(read)
            : withDotEnv(directory, place.variables());
    return merged(paths, new Place(place.file(), directory, variables, place.line()), chain);
  }

  private Value sections(Value file) throws IOException {
    requireFewServices(file);
    Map<String, Value> sections = new LinkedHashMap<>(file.entries());
    sections.keySet().retainAll(SECTIONS);
    if (file.get("services") instanceof Value.Entries written) {
      Map<String, Value> services = new LinkedHashMap<>();
      for (String name : written.values().keySet()) {
        services.put(name, extended(file, name, List.of()));
      }
      sections.put("services", new Value.Entries(written.place(), services, written.replacing()));
    }
    return new Value.Entries(file.place(), sections, Set.of());
  }

  private Value extended(Value file, String name, List<String> extending) throws IOException {
    Value service = LongSyntax.of(file.get("services").get(name));
    Value base = service.get("extends");
    if (!base.isPresent()) {
      return service;
    }
    Place place = base.place();
    List<String> chain = longer(extending, name + " in " + place.file(), place, "extends");
    Value other = file;
    if (base.option("file").isPresent()) {
      String path = base.option("file").pathInside("extends");
      other =
          parse(
              path,
              new Place(place.file(), SourcePaths.parent(path), place.variables(), place.line()));
    }
    String baseName = base.orKey("service").text();
    if (!other.get("services").entries().containsKey(baseName)) {
      throw place.problem(
          "extends names " + baseName + ", which is not a service of " + other.place().file());
    }
    // What the base replaces is settled here, and says nothing of an earlier file's service.
    Value inherited = extended(other, baseName, chain);
    return new Value.Entries(service.place(), inherited.entries(), Set.of()).mergedWith(service);
  }

  private Value parse(String path, Place from) throws IOException {
    Reading reading = new Reading(path, from.directory(), from.variables());
    Value known = parsed.get(reading);
    if (known != null) {
      return known;
    }
    if (parsed.size() == MAX_FILES) {
      throw from.problem("the project is made of more than " + MAX_FILES + " Compose files");
    }
    Optional<String> text = files.read(path);
    if (text.isEmpty()) {
      throw from.problem("the repository has no file " + path);
    }
    Value file =
        Value.of(
            Document.yaml(path, text.get()).root(),
            new Place(path, from.directory(), from.variables(), 1));
    parsed.put(reading, file);
    return file;
  }

  private static List<String> longer(List<String> chain, String next, Place place, String key) {
    List<String> longer = new ArrayList<>(chain);
    longer.add(next);
    if (chain.contains(next)) {
      throw place.problem(key + " goes in a circle: " + String.join(", ", longer));
    }
    if (chain.size() > MAX_DEPTH) {
      throw place.problem(key + " is nested more than " + MAX_DEPTH + " deep");
    }
    return longer;
  }

  private static void requireFewServices(Value model) {
    if (model.get("services").entries().size() > MAX_SERVICES) {
      throw model
          .get("services")
          .place()
          .problem("there are more than " + MAX_SERVICES + " services");
    }
  }
}
