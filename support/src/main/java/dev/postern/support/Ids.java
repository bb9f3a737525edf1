package dev.postern.support;

import java.security.SecureRandom;
import java.util.HexFormat;

/** Random identifiers, safe in URLs, file names and Kubernetes names. */
public final class Ids {
  private static final SecureRandom RANDOM = new SecureRandom();

  private Ids() {}

  public static String next() {
    return hex(8);
  }

  public static String secret() {
    return hex(24);
  }

  private static String hex(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
