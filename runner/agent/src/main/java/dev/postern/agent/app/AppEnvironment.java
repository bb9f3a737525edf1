package dev.postern.agent.app;

import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.network.Network;
import dev.postern.agent.network.ToolRoute;
import dev.postern.agent.services.ServiceHosts;
import dev.postern.agent.services.VariableReferences;
import dev.postern.proto.Settings;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.storage.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** The variables that the application's commands get. */
final class AppEnvironment {
  private static final Map<String, String> UNATTENDED =
      Map.ofEntries(
          Map.entry("CI", "true"),
          Map.entry("DO_NOT_TRACK", "1"),
          Map.entry("NO_COLOR", "1"),
          Map.entry("BROWSER", "none"),
          Map.entry("NEXT_TELEMETRY_DISABLED", "1"),
          Map.entry("NUXT_TELEMETRY_DISABLED", "1"),
          Map.entry("ASTRO_TELEMETRY_DISABLED", "1"),
          Map.entry("NG_CLI_ANALYTICS", "false"),
          Map.entry("PYTHONUNBUFFERED", "1"),
          Map.entry("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
          Map.entry("npm_config_audit", "false"),
          Map.entry("npm_config_fund", "false"),
          Map.entry("npm_config_update_notifier", "false"));

  /** For the commands of an offline job that do not go through the package gateway. */
  private static final Map<String, String> OFFLINE =
      Map.of("npm_config_offline", "true", "UV_OFFLINE", "1", "COREPACK_ENABLE_NETWORK", "0");

  private AppEnvironment() {}

  /** Also makes the home directory, and the files that the variables point at. */
  static Map<String, String> prepare(
      SandboxContext sandbox, Assignment assignment, Network network, Settings settings)
      throws IOException {
    SandboxLayout layout = sandbox.layout();
    Path home = Files.createDirectories(layout.workspace().resolve("home"));
    Map<String, String> variables = new LinkedHashMap<>(UNATTENDED);
    String mountedHome = sandbox.mountedWorkspace().resolve("home").toString();
    variables.put("HOME", mountedHome);
    if (assignment.getCache()) {
      // Otherwise Next.js, when it is stopped, ends before Turbopack has written its cache.
      // The variable is undocumented. A version that ignores it only compiles afresh.
      variables.put("__NEXT_DEV_WAIT_FOR_TURBOPACK_SHUTDOWN", "1");
    }
    ToolRoute route = network.forCommands();
    variables.putAll(network.variables(route));
    if (network.proxy().isPresent()) {
      // The runtime is the image, and nothing is fetched to stand in for it.
      variables.put("UV_PYTHON_DOWNLOADS", "never");
    }
    variables.putAll(
        new PackageManagers(home, network.proxy().isPresent(), network.forInstalls())
            .configure(assignment.getRegistries()));
    if (assignment.getOffline() && route.proxy().isEmpty()) {
      variables.putAll(OFFLINE);
    }
    if (!assignment.getAppHost().isEmpty()) {
      // Vite answers 403 to a name that it does not know.
      variables.put("__VITE_ADDITIONAL_SERVER_ALLOWED_HOSTS", assignment.getAppHost());
    }
    variables.putAll(assignment.getVariablesMap());
    var hosts = new ServiceHosts(sandbox, settings);
    new VariableReferences(assignment, settings)
        .env()
        .forEach((name, value) -> variables.put(name, hosts.resolvable(name, value)));
    variables.putAll(assignment.getSecretsMap());
    // Java takes its home from the passwd file, which may have no line for this user.
    String java =
        JavaTools.options(Map.of("user.home", mountedHome))
            + (route.javaProperties().isEmpty()
                ? ""
                : " " + JavaTools.options(route.javaProperties()));
    variables.merge("JAVA_TOOL_OPTIONS", java, (theirs, ours) -> ours + " " + theirs);
    for (var secret : assignment.getSecretFilesMap().entrySet()) {
      Path file = Files.createDirectories(layout.app().resolve("secrets")).resolve(secret.getKey());
      PrivateFiles.write(file, secret.getValue().toByteArray());
      variables.put(secret.getKey(), file.toString());
    }

    return variables;
  }

  /**
   * The variables of a command that installs packages. Its proxy and CAs replace the project's own,
   * with which no tool would reach the package gateway.
   */
  static Map<String, String> forInstalling(Map<String, String> usual, Network network) {
    Map<String, String> variables = new LinkedHashMap<>(usual);
    // Node.js 22 warns that it uses a proxy, and an old node-gyp fails on any such output.
    variables.putIfAbsent("NODE_NO_WARNINGS", "1");
    if (network.packages().isEmpty()) {
      return variables;
    }
    ToolRoute route = network.forInstalls();
    variables.entrySet().removeAll(OFFLINE.entrySet());
    variables.putAll(route.variables());
    String java = JavaTools.options(route.javaProperties());
    variables.merge(
        "JAVA_TOOL_OPTIONS",
        java,
        (theirs, _) -> theirs.endsWith(java) ? theirs : theirs + " " + java);
    return variables;
  }
}
