package dev.postern.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import dev.postern.document.InvalidInputException;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Optional;

/** Reads addresses and URLs as operators write them. */
public final class Addresses {
  private Addresses() {}

  public static HostAndPort parse(String text) {
    try {
      HostAndPort address = HostAndPort.fromString(text).requireBracketsForIPv6();
      if (address.hasPort() && !address.getHost().isEmpty()) {
        return address;
      }
    } catch (IllegalArgumentException _) {
      // Falls through to the one message that says what is wanted.
    }
    throw new InvalidInputException("must be HOST:PORT, such as localhost:8443");
  }

  /** Without a slash at its end. */
  public static URI parseUrl(String text) {
    if (!text.matches(
        "https?://([A-Za-z0-9][A-Za-z0-9.-]*|\\[[0-9a-fA-F:]+])(:\\d{1,5})?(/[\\w./-]*)?")) {
      throw new InvalidInputException(
          "must be an http or https URL, with no password or query in it");
    }
    return URI.create(text.replaceFirst("/+$", ""));
  }

  public static Optional<URI> tryParseUrl(String text) {
    try {
      return Optional.of(parseUrl(text));
    } catch (InvalidInputException | IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  /** Reads a URL's user name or password, in which a stray % or + stands for itself. */
  public static String unescape(String part) {
    return URLDecoder.decode(
        part.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }
}
