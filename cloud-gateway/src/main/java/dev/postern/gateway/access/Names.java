package dev.postern.gateway.access;

import dev.postern.document.InvalidInputException;
import java.util.regex.Pattern;

/** The names of tenants, pools and tokens. */
public final class Names {
  public static final String DEFAULT_POOL = "default";
  public static final String RULE = "must be 1 to 63 letters, digits, dots, dashes or underscores";

  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,62}");

  private Names() {}

  public static boolean isValid(String name) {
    return NAME.matcher(name).matches();
  }

  static String checked(String what, String name) {
    if (!isValid(name)) {
      throw new InvalidInputException("the " + what + " " + RULE);
    }
    return name;
  }
}
