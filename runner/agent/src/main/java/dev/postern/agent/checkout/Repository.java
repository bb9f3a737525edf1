package dev.postern.agent.checkout;

import com.google.common.base.Splitter;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Settings;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.storage.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One fetched commit. Its metadata stays where the application cannot write. */
public final class Repository {
  /** A commit of another repository that this one holds at a path. */
  record Submodule(String path, String commit, Optional<String> url, boolean wanted) {}

  private record Entry(String mode, String id, String size, String path) {
    static Entry parse(String line) {
      int tab = line.indexOf('\t');
      List<String> fields = Splitter.on(' ').omitEmptyStrings().splitToList(line.substring(0, tab));
      return new Entry(fields.getFirst(), fields.get(2), fields.getLast(), line.substring(tab + 1));
    }
  }

  private final Git git;
  private final LargeFiles largeFiles;
  private final String url;
  private final Path metadata;
  private final String commit;
  private final Ref ref;
  private List<Entry> tree = List.of();
  private Optional<Settings> projectFile = Optional.empty();

  /** {@code url} is empty for an upload. */
  Repository(Git git, LargeFiles largeFiles, String url, Path metadata, String commit, Ref ref) {
    this.git = git;
    this.largeFiles = largeFiles;
    this.url = url;
    this.metadata = metadata;
    this.commit = commit;
    this.ref = ref;
  }

  /** For an older commit of a branch, which keeps the branch's name and is no tag. */
  Repository below(Repository head) {
    return new Repository(
        git, largeFiles, url, metadata, commit, head.ref instanceof Ref.Tag ? ref : head.ref);
  }

  public String commit() {
    return commit;
  }

  /**
   * True if git fetched it as the default branch, a branch or a tag, and not by its id or as a pull
   * request's ref.
   */
  boolean wasBranchOrTag() {
    return !(ref instanceof Ref.Other || ref instanceof Ref.PullRequest);
  }

  boolean wasTag() {
    return ref instanceof Ref.Tag;
  }

  /**
   * The branch that git fetched it as: HEAD for the default one, and empty for any other kind of
   * ref.
   */
  String branch() {
    return switch (ref) {
      case Ref.DefaultBranch _ -> "HEAD";
      case Ref.NamedBranch(String name) -> name;
      case Ref.Tag _, Ref.PullRequest _, Ref.Other _ -> "";
    };
  }

  /** Empty unless git fetched it by a pull request's ref. */
  public String pullRequest() {
    return ref instanceof Ref.PullRequest(String name) ? name : "";
  }

  /** The id of each file whose path matches. */
  public SortedMap<String, String> files(Pattern paths)
      throws JobFailure, IOException, InterruptedException {
    SortedMap<String, String> found = new TreeMap<>();
    tree().stream()
        .filter(entry -> paths.matcher(entry.path()).matches())
        .forEach(entry -> found.put(entry.path(), entry.id()));
    return found;
  }

  /**
   * The text of one of the commit's files. Empty if it has none that is ordinary and this small.
   */
  public Optional<String> text(String path, int maxBytes)
      throws JobFailure, IOException, InterruptedException {
    for (Entry file : tree()) {
      if (file.path().equals(path)
          && file.mode().startsWith("100")
          && Long.parseLong(file.size()) <= maxBytes) {
        return Optional.of(inspect("cat-file", "blob", file.id()).bytes().toStringUtf8());
      }
    }
    return Optional.empty();
  }

  private List<Entry> tree() throws JobFailure, IOException, InterruptedException {
    if (tree.isEmpty()) {
      tree =
          inspect("ls-tree", "-z", "--full-tree", "-r", "-l", commit).records().stream()
              .map(Entry::parse)
              .toList();
    }
    return tree;
  }

  Path metadata() {
    return metadata;
  }

  String url() {
    return url;
  }

  /** The commit's postern.yaml, also when it is spelt postern.yml or in another letter case. */
  public Optional<Settings> projectFile(String nameSuffix)
      throws JobFailure, IOException, InterruptedException {
    if (projectFile.isEmpty()) {
      projectFile = readProjectFile(nameSuffix);
    }
    return projectFile;
  }

  private Optional<Settings> readProjectFile(String nameSuffix)
      throws JobFailure, IOException, InterruptedException {
    List<Entry> found = tree().stream().filter(entry -> ProjectFile.isNamed(entry.path())).toList();
    if (found.isEmpty()) {
      return Optional.empty();
    }
    Entry file = found.getFirst();
    String name = file.path() + nameSuffix;
    try {
      if (found.size() > 1) {
        throw new InvalidInputException(
            name + ": there is also " + found.get(1).path() + "; keep one");
      }
      if (!file.mode().startsWith("100") || Long.parseLong(file.size()) > ProjectFile.MAX_BYTES) {
        throw new InvalidInputException(
            name + ": must be an ordinary file of at most 1 MiB, not a link");
      }
      byte[] bytes = inspect("cat-file", "blob", file.id()).bytes().toByteArray();
      return Optional.of(
          ProjectFile.parse(name, TextFiles.decode(name, bytes, ProjectFile.MAX_BYTES)));
    } catch (InvalidInputException e) {
      Matcher line = Pattern.compile(Pattern.quote(name) + ", line \\d+").matcher(e.getMessage());
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_INVALID_CONFIG,
          e.getMessage(),
          (line.lookingAt() ? line.group() : name) + " is not valid.");
    }
  }

  /** Writes the commit's files, without its submodules. */
  public void writeFiles(Path target, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    String head = ref.localBranch().map(name -> "-B" + name).orElse("--detach");
    git.require(
        metadata,
        target,
        "checkout",
        "--quiet",
        "--force",
        "--no-recurse-submodules",
        head,
        commit);
    if (ref instanceof Ref.Tag(String name, String id)) {
      git.require(metadata, target, "update-ref", "refs/tags/" + name, id);
    }
    if (tree().stream().anyMatch(entry -> entry.path().endsWith(".gitattributes"))) {
      largeFiles.write(this, target, log);
    }
  }

  /** A file of the commit in git's format for settings. It is never followed to another file. */
  Map<String, String> settings(String file) throws JobFailure, IOException, InterruptedException {
    Map<String, String> settings = new LinkedHashMap<>();
    if (tree().stream().anyMatch(entry -> entry.path().equals(file))) {
      String blob = commit + ":" + file;
      for (String setting :
          git.run(metadata, metadata, "config", "-z", "--no-includes", "--blob", blob, "--list")
              .records()) {
        List<String> pair = Splitter.on('\n').limit(2).splitToList(setting);
        settings.put(pair.getFirst(), pair.getLast());
      }
    }
    return settings;
  }

  List<Submodule> submodules() throws JobFailure, IOException, InterruptedException {
    List<Entry> links = tree().stream().filter(entry -> entry.mode().equals("160000")).toList();
    if (links.isEmpty()) {
      return List.of();
    }
    Map<String, String> settings = settings(".gitmodules");
    Map<String, String> prefixByPath = new HashMap<>();
    settings.forEach((key, value) -> {
      if (key.endsWith(".path")) {
        prefixByPath.put(value, key.replaceFirst("path$", ""));
      }
    });
    return links.stream()
        .map(link -> {
          String prefix = prefixByPath.getOrDefault(link.path(), "");
          return new Submodule(
              link.path(),
              link.id(),
              Optional.ofNullable(settings.get(prefix + "url")),
              !"none".equals(settings.get(prefix + "update")));
        })
        .toList();
  }

  /** Gives the application a .git of its own, which builds often want and the agent never reads. */
  void copyMetadataInto(Path target) throws IOException {
    try (Stream<Path> files = Files.walk(metadata)) {
      for (Path file : files.filter(each -> !each.startsWith(metadata.resolve("lfs"))).toList()) {
        Files.copy(
            file,
            target.resolve(".git").resolve(metadata.relativize(file)),
            LinkOption.NOFOLLOW_LINKS);
      }
    }
  }

  private Git.Answer inspect(String... arguments)
      throws JobFailure, IOException, InterruptedException {
    return git.require(metadata, metadata, arguments);
  }
}
