package dev.postern.controller.admission;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.support.InvalidInputException;
import dev.postern.support.pki.Pem;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The CAs of all profiles together, for a server that all of them use. */
public final class ProfileAuthorities {
  private ProfileAuthorities() {}

  /** Those that cannot be read fail their own profile's jobs, and are left out here. */
  public static List<X509Certificate> of(List<Profile> profiles, Map<String, String> environment) {
    List<X509Certificate> all = new ArrayList<>();
    for (Profile profile : profiles) {
      try {
        profile
            .certificates()
            .readAuthorities(environment)
            .forEach(pem -> all.addAll(Pem.certificates(profile.name(), pem.getBytes(UTF_8))));
      } catch (InvalidInputException _) {
        // The other profiles' still count.
      }
    }
    return all;
  }
}
