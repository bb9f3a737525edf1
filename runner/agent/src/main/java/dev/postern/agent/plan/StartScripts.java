package dev.postern.agent.plan;

import dev.postern.agent.plan.ScriptProgram.Kind;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Chooses the script of package.json that starts the package. */
final class StartScripts {
  private static final List<String> USUAL =
      List.of("dev", "start:dev", "develop", "start", "serve", "server");
  private static final Pattern LESS_USUAL =
      Pattern.compile(
          "(dev|start|serve|server)[:-](dev|start|local|server|backend|api|app|web|prod)|backend(:dev|:start)?|watch");
  private static final Pattern RUNS_SEVERAL =
      Pattern.compile(
          "\\b(concurrently|npm-run-all|run-p|turbo|nx|lerna)\\b|--parallel|pnpm (run )?-r|(?<![&>])&(?![&>])");
  private static final Pattern NEEDS_MORE =
      Pattern.compile(
          "((docker|podman)(-compose)?|electron(-vite|-forge)?|tauri|vercel|doppler|infisical|supabase)( .*)?");
  private static final List<String> OFTEN_GLOBAL =
      List.of("nodemon", "supervisor", "pm2", "forever");

  /** Such a program starts watchers, whose first build nothing would wait for. */
  private static final Pattern OWN_RUNNER =
      Pattern.compile("(node|tsx) (\\./)?(scripts|tools|tasks)/(dev|watch)(\\.\\w+)?");

  private StartScripts() {}

  /** The first of the usual names, passing over a script that could not run in a sandbox. */
  static Optional<String> of(Manifest manifest, ProjectFiles files) throws IOException {
    List<String> names = USUAL.stream().filter(each -> !manifest.script(each).isEmpty()).toList();
    for (String name : names) {
      if (isUsable(manifest, name, files)) {
        return Optional.of(name);
      }
    }
    for (String name :
        manifest.scriptNames().stream().filter(LESS_USUAL.asMatchPredicate()).toList()) {
      if (NodeProjects.framework(manifest).isPresent()
          && isUsable(manifest, name, files)
          && PackageScripts.ofScript(manifest, name, files).stream()
              .anyMatch(program -> program.kind() == Kind.SERVER)) {
        return Optional.of(name);
      }
    }
    return names.stream().findFirst();
  }

  private static boolean isUsable(Manifest manifest, String name, ProjectFiles files)
      throws IOException {
    return !needsMore(manifest, name, files)
        && !OWN_RUNNER.matcher(manifest.script(name)).matches()
        && PackageScripts.ofScript(manifest, name, files).stream()
            .filter(program -> program.directory().equals(manifest.directory()))
            .map(ScriptProgram::name)
            .filter(OFTEN_GLOBAL::contains)
            .allMatch(manifest.dependencies()::contains);
  }

  /** True if it needs a container engine, a desktop or an account, which a sandbox lacks. */
  static boolean needsMore(Manifest manifest, String name, ProjectFiles files) throws IOException {
    return PackageScripts.ofScript(manifest, name, files).stream()
        .anyMatch(program -> NEEDS_MORE.matcher(program.text()).matches());
  }

  /** True if the script that starts it starts several servers. */
  static boolean runsSeveral(Manifest manifest, ProjectFiles files) throws IOException {
    return of(manifest, files).map(manifest::script).filter(RUNS_SEVERAL.asPredicate()).isPresent();
  }
}
