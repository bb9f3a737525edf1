package dev.postern.agent.app;

import com.google.common.net.HostAndPort;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.postern.agent.network.ToolRoute;
import dev.postern.proto.agent.Registries;
import dev.postern.proto.agent.Registry;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Points each package manager at the profile's registries, by files in the home directory and by
 * variables. None of them holds a registry's credentials.
 */
record PackageManagers(Path home, boolean inPod, ToolRoute route) {
  Map<String, String> configure(Registries registries) throws IOException {
    Map<String, String> variables = new LinkedHashMap<>();
    if (registries.hasNpm()) {
      npm(registries.getNpm());
      yarn(registries.getNpm());
      variables.put("COREPACK_NPM_REGISTRY", registries.getNpm().getUrl().replaceFirst("/$", ""));
      variables.put("POSTERN_NPM_MIRROR", registries.getNpm().getUrl());
    }
    if (registries.hasPypi()) {
      variables.putAll(python(registries.getPypi()));
    }
    variables.putAll(new JavaTools(home, route).configure(registries.getMaven()));
    variables.putAll(go(registries.getGo()));
    // Otherwise go leaves a process behind that writes its telemetry into the home directory.
    Files.writeString(
        Files.createDirectories(home.resolve(".config/go/telemetry")).resolve("mode"), "off");
    // Otherwise nodemon restarts a server that saves its data as JSON, in the middle of a step.
    // A project's own ignore is added to this list, which replaces nodemon's default.
    Files.writeString(
        home.resolve("nodemon.json"),
        "{\"ignoreRoot\": [\"**/.git/**\", \"**/node_modules/**\", \"*.json\"]}");
    return variables;
  }

  /** pnpm, Yarn 1 and Bun read this file too. */
  private void npm(Registry registry) throws IOException {
    Files.writeString(home.resolve(".npmrc"), "registry=" + registry.getUrl() + "\n");
    Files.writeString(
        home.resolve(".yarnrc"), "registry " + new JsonPrimitive(registry.getUrl()) + "\n");
  }

  /** Yarn 2 and later read no .npmrc. JSON is YAML. */
  private void yarn(Registry registry) throws IOException {
    JsonObject settings = new JsonObject();
    settings.addProperty("npmRegistryServer", registry.getUrl());
    if (registry.getUrl().startsWith("http:")) {
      JsonArray hosts = new JsonArray();
      hosts.add(URI.create(registry.getUrl()).getHost());
      settings.add("unsafeHttpWhitelist", hosts);
    }
    Files.writeString(home.resolve(".yarnrc.yml"), settings + "\n");
  }

  private static Map<String, String> python(Registry registry) {
    String url = registry.getUrl();
    Map<String, String> variables =
        new HashMap<>(Map.of("PIP_INDEX_URL", url, "UV_DEFAULT_INDEX", url));
    if (url.startsWith("http:")) {
      // Otherwise pip ignores a plain HTTP index. With the port named, no HTTPS is affected.
      var index = HostAndPort.fromString(URI.create(registry.getUrl()).getAuthority());
      variables.put("PIP_TRUSTED_HOST", index.withDefaultPort(80).toString());
    }
    return variables;
  }

  private Map<String, String> go(Registry registry) {
    Map<String, String> variables = new HashMap<>();
    // Modules are otherwise read-only, and cannot be deleted. A checkout's owner may not be the
    // application's user, and then git refuses to describe it.
    variables.put("GOFLAGS", "-modcacherw -buildvcs=false");
    variables.put("GOPATH", home.resolve("go").toString());
    if (inPod) {
      // The runtime is the image, and nothing is fetched to stand in for it.
      variables.put("GOTOOLCHAIN", "local");
    }
    if (!registry.getUrl().isEmpty()) {
      variables.put("GOPROXY", registry.getUrl());
    }
    return variables;
  }
}
