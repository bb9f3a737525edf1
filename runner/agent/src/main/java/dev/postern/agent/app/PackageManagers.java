package dev.postern.agent.app;

import com.google.common.net.HostAndPort;
import com.google.common.net.PercentEscaper;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.postern.proto.agent.Registries;
import dev.postern.proto.agent.Registry;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Points each package manager at the profile's registries and at the proxy, by files in the home
 * directory and by variables.
 */
record PackageManagers(Path home, Optional<HostAndPort> proxy) {

  /** {@code usesYarn} adds a setting that Yarn 1 needs and npm warns of. */
  Map<String, String> configure(Registries registries, boolean usesYarn) throws IOException {
    Map<String, String> variables = new LinkedHashMap<>();
    if (registries.hasNpm()) {
      npm(registries.getNpm(), usesYarn);
      variables.putAll(corepack(registries.getNpm()));
      variables.put("POSTERN_NPM_MIRROR", registries.getNpm().getUrl());
    }
    yarn(registries.getNpm());
    if (registries.hasPypi()) {
      variables.putAll(python(registries.getPypi()));
    }
    variables.putAll(new JavaTools(home, proxy).configure(registries.getMaven()));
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
  private void npm(Registry registry, boolean usesYarn) throws IOException {
    String scope = registry.getUrl().replaceFirst("^\\w+:", "") + ":";
    String login =
        registry.getSecret().isEmpty()
            ? ""
            : scope
                + (registry.getUsername().isEmpty() ? "_authToken=" : "_auth=")
                + RegistryAuth.credential(registry)
                + "\n"
                + (usesYarn ? "always-auth=true\n" : "");
    Files.writeString(home.resolve(".npmrc"), "registry=" + registry.getUrl() + "\n" + login);
    Files.writeString(
        home.resolve(".yarnrc"), "registry " + new JsonPrimitive(registry.getUrl()) + "\n");
  }

  private static Map<String, String> corepack(Registry registry) {
    Map<String, String> variables =
        new HashMap<>(Map.of("COREPACK_NPM_REGISTRY", registry.getUrl().replaceFirst("/$", "")));
    if (!registry.getSecret().isEmpty() && registry.getUsername().isEmpty()) {
      variables.put("COREPACK_NPM_TOKEN", registry.getSecret());
    } else if (!registry.getSecret().isEmpty()) {
      variables.put("COREPACK_NPM_USERNAME", registry.getUsername());
      variables.put("COREPACK_NPM_PASSWORD", registry.getSecret());
    }
    return variables;
  }

  /** Yarn 2 and later read no proxy variable and no .npmrc. JSON is YAML. */
  private void yarn(Registry registry) throws IOException {
    JsonObject settings = new JsonObject();
    proxy.ifPresent(address ->
        List.of("httpProxy", "httpsProxy")
            .forEach(key -> settings.addProperty(key, "http://" + address)));
    if (!registry.getUrl().isEmpty()) {
      settings.addProperty("npmRegistryServer", registry.getUrl());
    }
    if (registry.getUrl().startsWith("http:")) {
      JsonArray hosts = new JsonArray();
      hosts.add(URI.create(registry.getUrl()).getHost());
      settings.add("unsafeHttpWhitelist", hosts);
    }
    if (!registry.getSecret().isEmpty()) {
      settings.addProperty("npmAlwaysAuth", true);
      settings.addProperty(
          registry.getUsername().isEmpty() ? "npmAuthToken" : "npmAuthIdent",
          RegistryAuth.credential(registry));
    }
    if (!settings.isEmpty()) {
      Files.writeString(home.resolve(".yarnrc.yml"), settings + "\n");
    }
  }

  private static Map<String, String> python(Registry registry) {
    String url = withLogin(registry);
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
    if (proxy.isPresent()) {
      // The runtime is the image, and nothing is fetched to stand in for it.
      variables.put("GOTOOLCHAIN", "local");
    }
    if (!registry.getUrl().isEmpty()) {
      variables.put("GOPROXY", withLogin(registry));
    }
    return variables;
  }

  private static String withLogin(Registry registry) {
    var escaper = new PercentEscaper("-._~", false);
    String login =
        escaper.escape(registry.getUsername()) + ":" + escaper.escape(registry.getSecret()) + "@";
    return registry
        .getUrl()
        .replaceFirst("://", "://" + (registry.getSecret().isEmpty() ? "" : login));
  }
}
