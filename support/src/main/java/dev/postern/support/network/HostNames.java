package dev.postern.support.network;

import com.google.common.base.Ascii;
import com.google.common.net.InetAddresses;
import dev.postern.document.InvalidInputException;
import java.net.InetAddress;
import java.util.Optional;
import java.util.regex.Pattern;

/** The one form in which hosts are compared. */
public final class HostNames {
  /**
   * The last label may not be a number, since some resolvers read 0x7f.1 and the like as an
   * address.
   */
  private static final Pattern NAME =
      Pattern.compile(
          "(?=.{1,253}$)(?:[a-z0-9_][a-z0-9_-]{0,62}\\.){0,126}(?!(?:\\d+|0x\\p{XDigit}*)$)[a-z0-9_][a-z0-9_-]{0,62}");

  private HostNames() {}

  /**
   * A name in lower case with no final dot, or an address in its shortest form. Empty for anything
   * else.
   */
  public static Optional<String> canonical(String text) {
    String host = Ascii.toLowerCase(text).replaceFirst("\\.$", "");
    return address(host)
        .map(InetAddresses::toAddrString)
        .or(() -> Optional.of(host).filter(NAME.asMatchPredicate()));
  }

  /** Never asks DNS. */
  public static Optional<InetAddress> address(String text) {
    return !text.contains("%") && InetAddresses.isInetAddress(text)
        ? Optional.of(InetAddresses.forString(text))
        : Optional.empty();
  }

  public static String parseName(String text) {
    return canonical(text)
        .filter(host -> address(host).isEmpty())
        .orElseThrow(
            () -> new InvalidInputException("has \"" + text + "\", which is not a host name"));
  }

  public static String parseAddress(String text) {
    return address(text)
        .map(InetAddresses::toAddrString)
        .orElseThrow(
            () -> new InvalidInputException("has \"" + text + "\", which is not an IP address"));
  }
}
