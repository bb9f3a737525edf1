package dev.postern.support.network;

import com.google.common.net.HostAndPort;
import dev.postern.document.InvalidInputException;
import java.util.List;
import java.util.Optional;

/**
 * HOST, *.DOMAIN for every name below a domain, or * for any host.
 *
 * @param port empty for 80 and 443
 */
public record HostRule(String host, Optional<Integer> port) {
  public static HostRule parse(String text) {
    try {
      HostAndPort parts = HostAndPort.fromString(text.strip());
      String host = parts.getHost();
      Optional<String> canonical =
          host.equals("*")
              ? Optional.of(host)
              : host.startsWith("*.")
                  ? Optional.of("*." + HostNames.parseName(host.substring(2)))
                  : HostNames.canonical(host);
      if (canonical.isPresent() && parts.getPortOrDefault(1) > 0) {
        return new HostRule(
            canonical.get(), parts.hasPort() ? Optional.of(parts.getPort()) : Optional.empty());
      }
    } catch (IllegalArgumentException | InvalidInputException _) {
      // Falls through to the one message that says what is wanted.
    }
    throw new InvalidInputException(
        "must each be HOST or *.DOMAIN, with an optional :PORT and no scheme or path"
            + (text.contains("@") ? "" : ", not \"" + text + "\""));
  }

  public static HostRule exactly(HostAndPort server) {
    return parse(server.toString());
  }

  /** Whether any of these rules, as written, matches the target. */
  public static boolean anyMatches(List<String> rules, HostAndPort target) {
    return rules.stream().map(HostRule::parse).anyMatch(rule -> rule.matches(target));
  }

  public boolean isWildcard() {
    return host.startsWith("*");
  }

  /** The target's host must be canonical. */
  public boolean matches(HostAndPort target) {
    return port.map(only -> only == target.getPort())
            .orElse(target.getPort() == 80 || target.getPort() == 443)
        && covers(target.getHost());
  }

  /** On whichever port. The name must be canonical. */
  public boolean covers(String name) {
    return isWildcard() ? name.endsWith(host.substring(1)) : name.equals(host);
  }

  @Override
  public String toString() {
    return port.map(only -> HostAndPort.fromParts(host, only).toString()).orElse(host);
  }
}
