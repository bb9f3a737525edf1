package dev.postern.agent.app;

import dev.postern.agent.plan.Plan;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.NpmRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** The variables that the application's commands get. */
final class AppEnvironment {
  private static final Map<String, String> UNATTENDED =
      Map.of(
          "CI", "true",
          "NO_COLOR", "1",
          "BROWSER", "none",
          "NEXT_TELEMETRY_DISABLED", "1",
          "PYTHONUNBUFFERED", "1",
          "npm_config_audit", "false",
          "npm_config_fund", "false",
          "npm_config_update_notifier", "false");

  private AppEnvironment() {}

  /** Also makes the home directory, and in it the .npmrc of a private registry. */
  static Map<String, String> prepare(Path home, Assignment assignment, Plan plan, int port)
      throws IOException {
    Files.createDirectories(home);
    Map<String, String> variables = new LinkedHashMap<>(UNATTENDED);
    variables.put("HOME", home.toString());
    NpmRegistry registry = assignment.getNpmRegistry();
    if (!registry.getUrl().isEmpty()) {
      String url = registry.getUrl().replaceFirst("/*$", "/");
      String login =
          registry.getToken().isEmpty()
              ? ""
              : url.replaceFirst("^\\w+:", "") + ":_authToken=" + registry.getToken() + "\n";
      Files.writeString(home.resolve(".npmrc"), "registry=" + url + "\n" + login);
    }
    variables.putAll(assignment.getVariablesMap());
    variables.putAll(plan.variables());
    variables.putAll(assignment.getSecretsMap());
    variables.put("PORT", Integer.toString(port));
    return variables;
  }
}
