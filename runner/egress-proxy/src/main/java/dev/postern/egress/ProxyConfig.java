package dev.postern.egress;

import com.google.common.net.HostAndPort;
import dev.postern.support.Addresses;
import dev.postern.support.config.Section;
import dev.postern.support.network.ProxyChooser;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * The settings of conf/proxy.conf.
 *
 * @param probeListen a port that takes connections and serves nothing. The NetworkPolicy closes it
 *     to sandboxes, which try it to learn that the policy is in force.
 * @param authority the controller's certificate, whose key signs grants
 */
public record ProxyConfig(
    HostAndPort listen,
    Optional<HostAndPort> probeListen,
    Optional<HostAndPort> metricsListen,
    Path authority,
    Optional<Packages> packages,
    ProxyChooser chooser) {
  /**
   * The "packages" section.
   *
   * @param key a file with the key that the controller encrypts package grants under
   */
  public record Packages(HostAndPort listen, Path key, StoreConfig store) {
    private static Packages from(Section section) {
      section.only("listen", "key", "directory", "size");
      return new Packages(
          section
              .parsed("listen", Addresses::parse)
              .orElse(HostAndPort.fromParts("127.0.0.1", 3130)),
          section.requiredPath("key"),
          StoreConfig.from(section, section.requiredPath("directory")));
    }
  }

  public static ProxyConfig from(Section file, Map<String, String> environment) {
    file.only("listen", "probeListen", "metricsListen", "authority", "packages");
    return new ProxyConfig(
        file.parsed("listen", Addresses::parse).orElse(HostAndPort.fromParts("127.0.0.1", 3128)),
        file.parsed("probeListen", Addresses::parse),
        file.parsed("metricsListen", Addresses::parse),
        file.path("authority")
            .orElseThrow(() ->
                file.problem(
                    "authority", "is required: the file with the controller's certificate")),
        Optional.of(file.section("packages")).filter(_ -> file.has("packages")).map(Packages::from),
        ProxyChooser.from(environment));
  }
}
