package dev.postern.agent.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.proto.agent.Registry;
import java.util.Base64;
import java.util.Optional;

/** A registry's credentials as HTTP carries them. */
public final class RegistryAuth {
  private RegistryAuth() {}

  static String credential(Registry registry) {
    return registry.getUsername().isEmpty()
        ? registry.getSecret()
        : Base64.getEncoder()
            .encodeToString((registry.getUsername() + ":" + registry.getSecret()).getBytes(UTF_8));
  }

  /** The value of the Authorization header. */
  public static Optional<String> authorization(Registry registry) {
    return registry.getSecret().isEmpty()
        ? Optional.empty()
        : Optional.of(
            (registry.getUsername().isEmpty() ? "Bearer " : "Basic ") + credential(registry));
  }
}
