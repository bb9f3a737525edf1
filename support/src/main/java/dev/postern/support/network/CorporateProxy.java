package dev.postern.support.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import dev.postern.document.InvalidInputException;
import dev.postern.support.Addresses;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A forward proxy of the customer's. The user name is empty if it needs none. */
public record CorporateProxy(HostAndPort address, String username, String password) {
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(?:http://)?(?:(?<user>[^:/]*)(?::(?<password>.*))?@)?(?<address>[^/@\\s]+)/?");

  /** Reads it as curl does. An error never repeats the URL, which may hold a password. */
  public static CorporateProxy parse(String text) {
    Matcher url = URL.matcher(text.strip());
    try {
      if (url.matches()
          && (!text.contains("://") || Ascii.toLowerCase(text.strip()).startsWith("http://"))) {
        HostAndPort address = HostAndPort.fromString(url.group("address")).withDefaultPort(80);
        if (HostNames.canonical(address.getHost()).isPresent()) {
          return new CorporateProxy(
              address, decode(url.group("user")), decode(url.group("password")));
        }
      }
    } catch (IllegalArgumentException _) {
      // Falls through to the one message that says what is wanted.
    }
    throw new InvalidInputException(
        "must be a proxy's URL, as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT");
  }

  private static String decode(@Nullable String part) {
    return part == null ? "" : Addresses.unescape(part);
  }

  /** The value of Proxy-Authorization. */
  public Optional<String> authorization() {
    return username.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Basic "
                + Base64.getEncoder().encodeToString((username + ":" + password).getBytes(UTF_8)));
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
