package dev.postern.support.pki;

import dev.postern.document.InvalidInputException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A secret for the gateway, and the fingerprint by which the runner knows that gateway. */
public record EnrolmentToken(String secret, String authority) {
  private static final Pattern FORM = Pattern.compile("(pse_[0-9a-f]{48})\\.([0-9a-f]{64})");

  public static EnrolmentToken parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    if (!parts.matches()) {
      throw new InvalidInputException(
          "POSTERN_ENROL_TOKEN is not a whole enrolment token; make one with: postern gateway token create --kind enrol");
    }
    return new EnrolmentToken(parts.group(1), parts.group(2));
  }

  public String reveal() {
    return secret + "." + authority;
  }

  @Override
  public String toString() {
    return "EnrolmentToken[authority=" + authority + "]";
  }
}
