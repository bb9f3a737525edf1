package dev.postern.agent.plan;

import com.google.common.collect.Iterables;
import dev.postern.agent.app.SetupSplit;
import dev.postern.agent.plan.SetupCommand.Step;
import dev.postern.proto.CacheReason;
import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import dev.postern.support.job.JobFailure;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the installs in a plan's setup, and decides whether a cache can stand in for them. */
public final class Installs {
  /** Only as detection writes them, since another option could make an install do more. */
  private static final Pattern NODE =
      Pattern.compile(
          "npm (ci|install) --include=dev( --legacy-peer-deps| --force)?|bun install"
              + "|(pnpm|npx --yes '?pnpm@\\S+) install --prod=false --(no-)?frozen-lockfile"
              + "|(postern-)?yarn install --production=false( --frozen-lockfile)?"
              + "|(yarn|npx --yes '?@yarnpkg/cli-dist@\\S+) install --(no-)?immutable");

  private static final Pattern PYTHON =
      Pattern.compile(
          "postern-(pip|uv-sync)( --(for|try-extra|try-group|try-package) \\S+){0,20}( --project)?( -r \\S+){0,99}( \\w+)?"
              + "|uv pip install (uvicorn|gunicorn|django|streamlit)");
  private static final Pattern DOWNLOADS_AS_IT_BUILDS =
      Pattern.compile("\\b(postern-(maven|gradle)|mvnw?|gradlew?|go (build|run|generate|tool))\\b");

  private static final List<String> INSTALL_SCRIPTS =
      List.of(
          "preinstall",
          "install",
          "postinstall",
          "prepublish",
          "preprepare",
          "prepare",
          "postprepare",
          "dependencies",
          "pnpm:devPreinstall");
  private static final List<String> NODE_SETTINGS =
      List.of(
          "package.json",
          ".npmrc",
          ".yarnrc",
          ".yarnrc.yml",
          ".pnpmfile.cjs",
          "bunfig.toml",
          "pnpm-workspace.yaml");
  private static final List<String> NODE_LOCKS =
      List.of(
          "package-lock.json",
          "npm-shrinkwrap.json",
          "pnpm-lock.yaml",
          "yarn.lock",
          "bun.lock",
          "bun.lockb");
  private static final List<String> PYTHON_LOCKS =
      List.of("poetry.lock", "pdm.lock", "uv.lock", "Pipfile.lock");
  private static final List<String> DEPENDENCY_KEYS =
      List.of(
          "dependencies",
          "devDependencies",
          "optionalDependencies",
          "overrides",
          "resolutions",
          "pnpm",
          "patchedDependencies",
          "dependenciesMeta");
  private static final Pattern LOCAL_NODE =
      Pattern.compile(
          ":\"((git\\+)?file:|link:|portal:|exec:|patch:|\\.{0,2}/|[^\":]*\\.(tgz|tar\\.gz|tar|patch)\")|\"injected\"");
  private static final Pattern LOCAL_REQUIREMENT =
      Pattern.compile(
          "(?m)^\\s*(-e|--editable|-f|--find-links|\\.|[\\w.-]*/|[^#\\s:]+\\.(whl|zip|tar\\.gz)\\b)|file:|@ *\\.");
  private static final Pattern LOCAL_PROJECT =
      Pattern.compile("\\b(path|workspace|editable|directory|virtual) *= *(?!\"\\.\")|file:");

  /** Each matches a git dependency that names no commit. */
  private static final Pattern UNPINNED_NODE =
      Pattern.compile(
          ":\"(?![^\"]*#\\p{XDigit}{40}\")(git[+:@]|(github|gitlab|bitbucket):|\\w[\\w.-]*/|[^\"]*\\.git[#\"])");

  private static final Pattern UNPINNED_PYTHON =
      Pattern.compile("(?m)\\bgit(\\+\\w+://| *= *[\"'])(?!.*\\b\\p{XDigit}{40}\\b)");
  private static final Pattern INCLUDE =
      Pattern.compile("(?m)(?:^\\s*| )(?:-[rc] *|--(?:requirement|constraint)[ =]+)(\\S+)");
  private static final int MAX_LISTS = 200;

  private final ProjectFiles files;
  private final Map<String, String> inputs = new TreeMap<>();
  private final List<CacheReason> reasons = new ArrayList<>();

  private Installs(ProjectFiles files) {
    this.files = files;
  }

  /** {@code given} are the settings before detection, and {@code planned} those after it. */
  public static SetupSplit of(Settings given, Settings planned, ProjectFiles files)
      throws IOException {
    boolean written =
        given.hasSetup() || given.getServicesList().stream().anyMatch(Service::hasSetup);
    CacheReason otherwise =
        written ? CacheReason.CACHE_REASON_OWN_SETUP : CacheReason.CACHE_REASON_BUILD;
    List<Optional<SetupCommand>> parsed = new ArrayList<>();
    parsed.add(SetupCommand.parse(planned.getDirectory(), planned.getSetup()));
    planned
        .getServicesList()
        .forEach(each -> parsed.add(SetupCommand.parse(each.getDirectory(), each.getSetup())));
    List<SetupCommand> commands = parsed.stream().flatMap(Optional::stream).toList();
    Installs found = new Installs(files);
    for (SetupCommand command : commands) {
      found.read(command.steps(), otherwise);
    }
    List<String> installs = only(commands, Installs::isInstall);
    if (commands.size() < parsed.size() || installs.stream().allMatch(String::isEmpty)) {
      found.reasons.addFirst(otherwise);
    }
    if (planned.getCache().hasSkipSetup() && !planned.getCache().getSkipSetup()) {
      found.reasons.addFirst(CacheReason.CACHE_REASON_OWN_SETUP);
    }
    String digest = Digests.of(found.inputs.toString());
    return found.reasons.isEmpty()
        ? new SetupSplit.Separate(installs, only(commands, step -> !isInstall(step)), digest)
        : new SetupSplit.Whole(found.reasons.getFirst(), digest);
  }

  private static List<String> only(List<SetupCommand> commands, Predicate<Step> wanted) {
    return commands.stream().map(command -> command.only(wanted)).toList();
  }

  private static boolean isInstall(Step step) {
    return NODE.matcher(step.program()).matches() || PYTHON.matcher(step.program()).matches();
  }

  private void read(List<Step> steps, CacheReason otherwise) throws IOException {
    List<String> built = new ArrayList<>();
    for (Step step : steps) {
      if (!isInstall(step)) {
        built.add(step.directory());
        require(!DOWNLOADS_AS_IT_BUILDS.matcher(step.command()).find(), otherwise);
        continue;
      }
      // The installs run first, so none may follow a command that could have prepared it.
      require(
          built.isEmpty()
              || (otherwise == CacheReason.CACHE_REASON_BUILD && !built.contains(step.directory())),
          otherwise);
      if (NODE.matcher(step.program()).matches()) {
        readNode(step.directory());
      } else {
        readPython(step);
      }
    }
  }

  private void require(boolean holds, CacheReason otherwise) {
    if (!holds) {
      reasons.add(otherwise);
    }
  }

  private void readNode(String directory) throws IOException {
    List<Manifest> packages = new ArrayList<>();
    try {
      Optional<Manifest> manifest = Manifest.at(directory, files);
      if (manifest.isPresent()) {
        Workspace workspace = Workspace.of(manifest.get(), files);
        packages.add(workspace.root());
        packages.addAll(workspace.members());
      }
    } catch (JobFailure _) {
      // The install itself says what is wrong with the manifest.
    }
    require(!packages.isEmpty(), CacheReason.CACHE_REASON_OWN_SETUP);
    for (Manifest each : packages) {
      for (String name : Iterables.concat(NODE_SETTINGS, NODE_LOCKS)) {
        note(each.directory(), name);
      }
      require(
          INSTALL_SCRIPTS.stream().allMatch(name -> each.script(name).isEmpty())
              && !files.has(each.directory(), "binding.gyp"),
          CacheReason.CACHE_REASON_INSTALL_SCRIPTS);
      String declared =
          DEPENDENCY_KEYS.stream().map(key -> String.valueOf(each.json().get(key))).toList()
              + files.readText(each.directory(), "pnpm-workspace.yaml")
              + files.readText(each.directory(), ".npmrc");
      require(
          !LOCAL_NODE.matcher(declared).find()
              && !declared.matches("(?is).*(inject-?workspace|patchedDependencies|\\bfile:).*"),
          CacheReason.CACHE_REASON_LOCAL_PACKAGES);
      require(
          hasAny(packages.getFirst().directory(), NODE_LOCKS)
              || !UNPINNED_NODE.matcher(declared).find(),
          CacheReason.CACHE_REASON_UNPINNED);
    }
  }

  private boolean hasAny(String directory, List<String> names) {
    return names.stream().anyMatch(name -> files.has(directory, name));
  }

  private void readPython(Step step) throws IOException {
    String directory = step.directory();
    require(!step.command().contains("--project"), CacheReason.CACHE_REASON_LOCAL_PACKAGES);
    if (step.command().contains(" -r ")) {
      readIncluded(directory, step.command());
      return;
    }
    StringBuilder declared = new StringBuilder();
    for (String name : List.of("pyproject.toml", "Pipfile", "poetry.lock", "pdm.lock")) {
      note(directory, name);
      declared.append(files.readText(directory, name));
    }
    for (String name : List.of("uv.lock", "Pipfile.lock", "setup.cfg")) {
      note(directory, name);
    }
    String project = files.readText(directory, "pyproject.toml");
    // Either can read its dependencies from any file.
    require(
        !files.has(directory, "setup.py") && !project.matches("(?s).*\\bdynamic *=.*"),
        CacheReason.CACHE_REASON_INSTALL_SCRIPTS);
    // uv installs a project that can be built.
    require(
        !LOCAL_PROJECT.matcher(declared).find()
            && !(step.command().contains("uv")
                && project.matches("(?s).*(\\[build-system]|\\bpackage *= *true|\\.workspace]).*")),
        CacheReason.CACHE_REASON_LOCAL_PACKAGES);
    require(
        hasAny(directory, PYTHON_LOCKS) || !UNPINNED_PYTHON.matcher(declared).find(),
        CacheReason.CACHE_REASON_UNPINNED);
  }

  /** Follows each -r and -c of a command or of a requirements file. */
  private void readIncluded(String directory, String text) throws IOException {
    for (Matcher include = INCLUDE.matcher(text); include.find(); ) {
      String path = Path.of(directory).resolve(include.group(1)).normalize().toString();
      if (!inputs.containsKey(path)) {
        boolean known = inputs.size() < MAX_LISTS && files.file(path).isPresent();
        require(known, CacheReason.CACHE_REASON_LOCAL_PACKAGES);
        if (known) {
          note("", path);
          String list = PythonDependencies.read("", path, files);
          require(!LOCAL_REQUIREMENT.matcher(list).find(), CacheReason.CACHE_REASON_LOCAL_PACKAGES);
          require(!UNPINNED_PYTHON.matcher(list).find(), CacheReason.CACHE_REASON_UNPINNED);
          readIncluded(ProjectFiles.parent(path), list);
        }
      }
    }
  }

  /**
   * By content, since git's id says nothing of a link's target, a submodule's files or a fix's
   * patch.
   */
  private void note(String directory, String name) throws IOException {
    String path = ProjectFiles.join(directory, name);
    Optional<Path> file = files.file(path);
    if (file.isPresent()) {
      inputs.put(path, Digests.of(file.get()));
    }
  }
}
