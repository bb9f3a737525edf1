package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import dev.postern.agent.plan.Workspace.Manager;
import dev.postern.support.ShellWords;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Chooses among npm, pnpm, Yarn and Bun. Each install names the development dependencies, which a
 * dev server is one of. NODE_ENV or an .npmrc could leave them out otherwise, except with Bun, and
 * Yarn 2 and later.
 */
final class NodeManagers {
  private static final Pattern PNPM_LOCK_VERSION =
      Pattern.compile("(?m)^lockfileVersion: *['\"]?(\\d)");
  private static final Map<String, String> LOCKS =
      Map.of("npm", "package-lock.json", "pnpm", "pnpm-lock.yaml", "yarn", "yarn.lock");
  private static final Pattern FIRST_NPM_LOCK = Pattern.compile("\"lockfileVersion\": *1\\b");
  private static final Pattern APPROVES_BUILDS =
      Pattern.compile("(?i)(only|never|ignored)-?Built-?Dependencies|allow-?(All-?)?Builds");
  private static final Set<String> NEED_THEIR_SCRIPTS =
      Set.of("better-sqlite3", "sqlite3", "bcrypt", "argon2", "canvas", "node-pty", "re2");

  /** Test tools that download a program from a public host as they are installed. */
  private static final List<Map.Entry<String, String>> NO_DOWNLOAD =
      List.of(
          Map.entry("cypress", "CYPRESS_INSTALL_BINARY=0"),
          Map.entry("puppeteer", "PUPPETEER_SKIP_DOWNLOAD=true"),
          Map.entry("cypress-audit", "PUPPETEER_SKIP_DOWNLOAD=true"),
          Map.entry("chromedriver", "CHROMEDRIVER_SKIP_DOWNLOAD=true"),
          Map.entry("geckodriver", "GECKODRIVER_SKIP_DOWNLOAD=true"),
          Map.entry("playwright-chromium", "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD=1"),
          Map.entry("mongodb-memory-server", "MONGOMS_DISABLE_POSTINSTALL=1"),
          Map.entry("electron", "ELECTRON_SKIP_BINARY_DOWNLOAD=1"));

  private NodeManagers() {}

  /** {@code packages} are the root and its members. */
  static Manager of(Manifest root, List<Manifest> packages, ProjectFiles files) throws IOException {
    String directory = root.directory();
    String declared = root.text("packageManager");
    boolean needsBun = false;
    for (Manifest each : packages) {
      needsBun |= BunProjects.needsBun(each, files);
    }
    Optional<String> marker =
        files.firstOf(
            directory, "pnpm-lock.yaml", "yarn.lock", "package-lock.json", "pnpm-workspace.yaml");
    boolean bunLock = files.firstOf(directory, "bun.lock", "bun.lockb").isPresent();
    String name;
    if (declared.matches("(npm|pnpm|yarn|bun)@.*")) {
      name = declared.substring(0, declared.indexOf('@'));
    } else if (marker.isEmpty() ? bunLock || needsBun : bunLock && needsBun) {
      name = "bun";
    } else {
      // Of several lock files, those of the managers that the project does not use are stale.
      List<String> locked =
          LOCKS.entrySet().stream()
              .filter(lock -> files.has(directory, lock.getValue()))
              .map(Map.Entry::getKey)
              .toList();
      name =
          (locked.size() > 1
                  ? OwnInstalls.around(directory, files).manager(locked)
                  : Optional.<String>empty())
              .orElse(marker.orElse("").replaceFirst("[-.].*", ""));
    }
    String prefix =
        NO_DOWNLOAD.stream()
            .filter(tool ->
                packages.stream()
                    .anyMatch(each -> !each.text("devDependencies", tool.getKey()).isEmpty()))
            .map(tool -> tool.getValue() + " ")
            .collect(Collectors.joining());
    Manager manager =
        switch (name) {
          case "pnpm" -> pnpm(root, packages, files);
          case "yarn" -> yarn(root, files);
          case "bun" -> new Manager("bun install", "bun run ", "");
          default -> npm(directory, files);
        };
    if (name.equals("bun") && !needsBun) {
      // Only its lock file is Bun's, so it also works where Bun cannot be had.
      Manager npm = npm(directory, files);
      return new Manager(
          "(" + prefix + manager.install() + " || " + prefix + npm.install() + ")",
          npm.run(),
          npm.beforeArguments());
    }
    String engine = name.equals("bun") ? "" : anyEngine(root, manager, files);
    String install = engine + prefix + manager.install();
    return new Manager(
        lenient(manager.install(), directory, files)
            .map(other -> "(" + install + " || " + engine + prefix + other + ")")
            .orElse(install),
        engine.startsWith("YARN") ? "yarn --ignore-engines run " : manager.run(),
        manager.beforeArguments());
  }

  /**
   * A project that allows only a Node.js that is out of support runs on a later one, as npm lets it
   * by default. Yarn 1 and engine-strict would refuse that.
   */
  private static String anyEngine(Manifest root, Manager manager, ProjectFiles files)
      throws IOException {
    var engine =
        new RuntimeRequirement("node", Ascii.truncate(root.text("engines", "node"), 200, ""));
    if (IntStream.rangeClosed(22, 40).anyMatch(major -> engine.accepts("node-" + major))) {
      return "";
    }
    if (manager.install().contains("--production=false")) {
      return "YARN_IGNORE_ENGINES=true ";
    }
    return files.readText(root.directory(), ".npmrc").contains("engine-strict")
        ? "npm_config_engine_strict=false "
        : "";
  }

  private static Manager npm(String directory, ProjectFiles files) throws IOException {
    Optional<String> lock = files.firstOf(directory, "package-lock.json", "npm-shrinkwrap.json");
    // npm 6 wrote it, which left peer dependencies out and did not mind their conflicts.
    boolean old =
        lock.isPresent() && FIRST_NPM_LOCK.matcher(files.readText(directory, lock.get())).find();
    String option = old ? " --legacy-peer-deps" : OwnInstalls.in(directory, files).peerOption();
    return new Manager(
        "npm " + (lock.isPresent() ? "ci" : "install") + " --include=dev" + option,
        "npm run ",
        " --");
  }

  /**
   * The install as the project itself runs it, if that accepts what the detected one may refuse.
   */
  private static Optional<String> lenient(String install, String directory, ProjectFiles files)
      throws IOException {
    OwnInstalls own = OwnInstalls.around(directory, files);
    String lenient = install;
    if (install.startsWith("npm ")) {
      lenient = own.acceptsAStaleLock() ? install.replace("npm ci", "npm install") : install;
      lenient += install.endsWith("--include=dev") ? own.peerOption() : "";
    } else if (install.startsWith("postern-yarn ") && own.acceptsAStaleLock()) {
      lenient = install.replace(" --frozen-lockfile", "");
    }
    return Optional.of(lenient).filter(other -> !other.equals(install));
  }

  private static Manager pnpm(Manifest root, List<Manifest> packages, ProjectFiles files)
      throws IOException {
    String pnpm =
        pnpmVersion(root, packages, files)
            .map(version -> "npx --yes " + ShellWords.quote("pnpm@" + version))
            .orElse("pnpm");
    // Under CI it would otherwise insist on a lock file.
    String lock =
        files.has(root.directory(), "pnpm-lock.yaml")
            ? "--frozen-lockfile"
            : "--no-frozen-lockfile";
    return new Manager(pnpm + " install --prod=false " + lock, pnpm + " run ", "");
  }

  /** Empty if the runtime's pnpm will do. */
  private static Optional<String> pnpmVersion(
      Manifest root, List<Manifest> packages, ProjectFiles files) throws IOException {
    String directory = root.directory();
    String declared = root.text("packageManager");
    if (!declared.isEmpty()) {
      // pnpm would hand over by itself, but only from a registry that has npm's signatures, which
      // many a mirror lacks. npx refuses to run where devEngines names another package manager.
      return Optional.of(declared.replaceAll("^pnpm@|\\+.*", ""))
          .filter(version ->
              version.matches("\\d[\\w.-]*")
                  && root.text("devEngines", "packageManager", "name").isEmpty());
    }
    String engine = root.text("engines", "pnpm");
    if (engine.matches("[~^]?([7-9]|1[1-9])(\\.[\\dx]+){0,2}|>=1[1-9][\\d.]*")
        && root.text("devEngines", "packageManager", "name").isEmpty()) {
      return Optional.of(engine);
    }
    Matcher lock = PNPM_LOCK_VERSION.matcher(files.readText(directory, "pnpm-lock.yaml"));
    String format = lock.find() ? lock.group(1) : "";
    if (format.equals("5") || format.equals("6")) {
      return Optional.of(format.equals("5") ? "7" : "8");
    }
    // pnpm 10 builds only the packages that the project approves, which an earlier one never did.
    String settings =
        root.json()
            + files.readText(directory, "pnpm-workspace.yaml")
            + files.readText(directory, ".npmrc");
    boolean unapproved =
        engine.isEmpty()
            && !APPROVES_BUILDS.matcher(settings).find()
            && packages.stream()
                .anyMatch(each -> !Collections.disjoint(each.dependencies(), NEED_THEIR_SCRIPTS));
    return unapproved ? Optional.of("9") : Optional.empty();
  }

  private static Manager yarn(Manifest root, ProjectFiles files) throws IOException {
    String directory = root.directory();
    String declared = root.text("packageManager");
    boolean locked = files.has(directory, "yarn.lock");
    if (declared.startsWith("yarn@1.")
        || (declared.isEmpty()
            && !files.readText(directory, "yarn.lock").contains("__metadata:"))) {
      return new Manager(
          locked
              ? "postern-yarn install --production=false --frozen-lockfile"
              : "yarn install --production=false",
          "yarn run ",
          "");
    }
    // Yarn 1 hands over to a later one that the repository holds. Any other comes from the
    // registry.
    String yarn =
        files.readText(directory, ".yarnrc.yml").contains("yarnPath")
            ? "yarn"
            : "npx --yes "
                + ShellWords.quote(
                    "@yarnpkg/cli-dist@"
                        + (declared.isEmpty() ? "4" : declared.replaceAll("^yarn@|\\+.*", "")));
    return new Manager(
        yarn + " install " + (locked ? "--immutable" : "--no-immutable"), yarn + " run ", "");
  }
}
