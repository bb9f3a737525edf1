package dev.postern.e2e.bench;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Where the benchmarks keep things, and what they share. */
public final class Benchmarks {
  public static final Path RESOURCES = Shell.CHECKOUT.resolve("e2e/src/test/resources/accuracy");
  static final Path RESULTS = Shell.CHECKOUT.resolve("target/bench");

  private Benchmarks() {}

  /** An empty directory under the results. */
  static Path fresh(String name) throws Exception {
    Shell.run(Shell.CHECKOUT, "rm", "-rf", RESULTS.resolve(name));
    return Files.createDirectories(RESULTS.resolve(name));
  }

  /** A copy, so that a build meanwhile changes nothing. */
  static Postern installedIn(Path directory) throws Exception {
    Shell.run(directory, "cp", "-a", Shell.CHECKOUT.resolve("target/postern"), "postern");
    return new Postern(
        directory.resolve("postern/bin/postern"),
        Files.createDirectory(directory.resolve("home")),
        Map.of());
  }

  /** The ids of the blocking findings that are not met. */
  static Set<String> blocking(JsonNode result) {
    return result
        .get("findings")
        .valueStream()
        .filter(each ->
            each.get("blocking").asBoolean() && !each.get("verdict").asString().equals("met"))
        .map(each -> each.get("id").asString())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Each with its milliseconds. */
  public static String phases(JsonNode job) {
    return job.get("phases")
        .valueStream()
        .map(phase -> phase.get("name").asString() + " " + phase.get("millis"))
        .collect(Collectors.joining(", "));
  }

  public static double percentile(List<Double> values, double share) {
    return values.stream().sorted().toList().get((int) Math.ceil(share * values.size()) - 1);
  }

  /** Prints a report, and keeps it as NAME.md. */
  public static void report(String name, CharSequence text) throws IOException {
    System.out.println(text);
    Files.writeString(Files.createDirectories(RESULTS).resolve(name + ".md"), text);
  }
}
