package dev.postern.controller.sandbox.local;

import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.sandbox.DriverConfig;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.egress.StoreConfig;
import dev.postern.support.config.Section;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Pem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The "local" section.
 *
 * @param inherit the controller's variables that the application gets too
 * @param expose more paths that the application may read
 * @param publicPorts whether the application listens on the machine's ports, for a person to visit
 * @param packages its directory may be relative to the runner's data
 */
public record LocalConfig(
    Confinement isolation,
    List<String> inherit,
    List<Path> expose,
    boolean publicPorts,
    StoreConfig packages)
    implements DriverConfig {
  /** Auto is bubblewrap, unless the environment has POSTERN_NO_ISOLATION=1. */
  public enum Confinement {
    AUTO,
    BUBBLEWRAP,
    NONE
  }

  private static final List<String> ALWAYS_INHERITED =
      List.of(
          "PATH",
          "LANG",
          "TZ",
          "PYENV_VERSION",
          "RBENV_VERSION",
          "NODENV_VERSION",
          "RUSTUP_TOOLCHAIN",
          "GOSUMDB",
          "GONOSUMDB",
          "GOTOOLCHAIN",
          "HTTP_PROXY",
          "HTTPS_PROXY",
          "NO_PROXY",
          "http_proxy",
          "https_proxy",
          "no_proxy",
          "SSL_CERT_FILE",
          "SSL_CERT_DIR",
          "NODE_EXTRA_CA_CERTS",
          "CURL_CA_BUNDLE",
          "REQUESTS_CA_BUNDLE",
          "GIT_SSL_CAINFO",
          "PIP_CERT");

  public static LocalConfig from(Section section) {
    section.only("isolation", "inherit", "expose", "packages");
    return new LocalConfig(
        section.choice("isolation", Confinement.class).orElse(Confinement.AUTO),
        section.texts("inherit"),
        section.parsedList("expose", Path::of),
        false,
        StoreConfig.from(
            section.section("packages").only("size", "directory"), Path.of("packages")));
  }

  boolean isolates(Map<String, String> environment) {
    return switch (isolation) {
      case AUTO -> !"1".equals(environment.get("POSTERN_NO_ISOLATION"));
      case BUBBLEWRAP -> true;
      case NONE -> false;
    };
  }

  /** A setting that could not be enforced here is refused, so that nobody relies on it. */
  public static void refuseWhatNeedsPods(Section profiles) {
    for (Section profile : profiles.keys().stream().map(profiles::section).toList()) {
      for (String key :
          List.of("dns", "egress", "resources", "sandbox", "serviceImages", "clients")) {
        Section parent = key.equals("clients") ? profile.section("certificates") : profile;
        if (parent.has(key)) {
          throw parent.problem(
              key,
              "needs the kubernetes driver; a local sandbox shares this machine's network and resources");
        }
      }
    }
  }

  /** The application's environment before the job adds to it. */
  Map<String, String> cleanEnvironment(Map<String, String> environment) {
    Map<String, String> clean = new HashMap<>(environment);
    clean.keySet().removeIf(name -> !ALWAYS_INHERITED.contains(name) && !inherit.contains(name));
    return clean;
  }

  @Override
  public SandboxDriver open(Path data, CertificateAuthority authority, ProcessContext process)
      throws IOException {
    return new LocalDriver(this, data, Pem.of(authority.certificate()), process);
  }
}
