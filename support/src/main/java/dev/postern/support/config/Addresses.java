package dev.postern.support.config;

import com.google.common.net.HostAndPort;
import dev.postern.support.InvalidInputException;

/** Reads HOST:PORT. */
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
}
