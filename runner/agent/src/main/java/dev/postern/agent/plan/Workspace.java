package dev.postern.agent.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The packages that one install serves. A package that is in no workspace is one by itself. */
record Workspace(Manifest root, List<Manifest> members, Manager manager) {
  private static final int MAX_PATTERNS = 100;
  private static final Pattern PNPM_PACKAGES =
      Pattern.compile("(?m)^packages:(.*(?:\\R(?:[ \\t#-].*)?){0,200})");
  private static final Pattern GLOB = Pattern.compile("[!\\w@.*][\\w@.*/-]*");

  /** How a package manager installs, runs a script, and passes arguments on to it. */
  record Manager(String install, String run, String beforeArguments) {}

  static Workspace of(Manifest project, ProjectFiles files) throws JobFailure, IOException {
    for (String directory : ProjectFiles.upFrom(project.directory())) {
      Optional<Manifest> root = Manifest.at(directory, files);
      List<Manifest> members = root.isPresent() ? members(root.get(), files) : List.of();
      if (!members.isEmpty()
          && (directory.equals(project.directory()) || members.contains(project))) {
        List<Manifest> all = Stream.concat(root.stream(), members.stream()).toList();
        return new Workspace(
            root.orElseThrow(), members, NodeManagers.of(root.orElseThrow(), all, files));
      }
    }
    return new Workspace(project, List.of(), NodeManagers.of(project, List.of(project), files));
  }

  static List<Manifest> members(Manifest root, ProjectFiles files) throws JobFailure, IOException {
    Matcher pnpm = PNPM_PACKAGES.matcher(files.readText(root.directory(), "pnpm-workspace.yaml"));
    JsonElement listed =
        root.json().get("workspaces") instanceof JsonObject object
            ? object.get("packages")
            : root.json().get("workspaces");
    String written =
        pnpm.find() ? pnpm.group(1).replaceAll("#.*", "") : listed == null ? "" : listed.toString();
    Set<String> directories = new TreeSet<>();
    for (String glob :
        GLOB.matcher(written).results().map(MatchResult::group).limit(MAX_PATTERNS).toList()) {
      Consumer<String> take = glob.startsWith("!") ? directories::remove : directories::add;
      expand(root.directory(), glob.replaceFirst("^!?(\\./)?", ""), files).forEach(take);
    }
    List<Manifest> members = new ArrayList<>();
    for (String directory : directories) {
      Manifest.at(directory, files).ifPresent(members::add);
    }
    return members;
  }

  /** Two stars stand for one or two levels. */
  private static List<String> expand(String from, String glob, ProjectFiles files)
      throws IOException {
    List<String> found = List.of(from);
    for (String part : Splitter.on('/').omitEmptyStrings().split(glob)) {
      List<String> next = new ArrayList<>();
      for (String directory : found) {
        for (String child : files.directoriesIn(directory)) {
          if (FileSystems.getDefault()
              .getPathMatcher("glob:" + part)
              .matches(requireNonNull(Path.of(child).getFileName()))) {
            next.add(child);
          }
          if (part.equals("**")) {
            next.addAll(files.directoriesIn(child));
          }
        }
      }
      found = next;
    }
    return found;
  }

  /**
   * Installs everything, and builds the packages that the project needs and that have no code until
   * they are built.
   */
  String setup(Manifest project, ProjectFiles files) {
    if (members.isEmpty() && !root.needsInstall()) {
      return "";
    }
    Set<Manifest> needed = new LinkedHashSet<>();
    addDependencies(project, new HashSet<>(), needed);
    Stream<String> builds =
        needed.stream()
            .filter(each ->
                !each.equals(project)
                    && !each.script("build").isEmpty()
                    && !hasEntryPoint(each, files))
            .map(each -> commandIn(each.directory(), project.directory(), manager.run() + "build"));
    String install = commandIn(root.directory(), project.directory(), manager.install());
    return Stream.concat(Stream.of(install), builds).collect(Collectors.joining(" && "));
  }

  private void addDependencies(Manifest of, Set<String> visited, Set<Manifest> inOrder) {
    Set<String> names = of.dependencies();
    for (Manifest member : members) {
      if (names.contains(member.text("name")) && visited.add(member.directory())) {
        addDependencies(member, visited, inOrder);
        inOrder.add(member);
      }
    }
  }

  private static boolean hasEntryPoint(Manifest member, ProjectFiles files) {
    return Pattern.compile("\\b(dist|build|lib|out)/")
        .matcher(member.text("main") + " " + member.json().get("exports"))
        .results()
        .allMatch(folder -> files.has(member.directory(), folder.group(1)));
  }

  /** Runs a command in one directory of the repository, from a shell that stays in another. */
  static String commandIn(String directory, String from, String command) {
    String path = ProjectFiles.relative(from, directory);
    return path.isEmpty() ? command : "(cd " + ShellWords.quote(path) + " && " + command + ")";
  }
}
