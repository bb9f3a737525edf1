package dev.postern.controller.console;

import dev.postern.proto.Principal;

/** What someone has shown to the console. */
sealed interface Credential {
  /** The owner's, or a Kubernetes identity's. */
  record Token(String value) implements Credential {
    @Override
    public String toString() {
      return "Token";
    }
  }

  /** What the provider said of them when they signed in. */
  record Provided(Principal principal) implements Credential {}
}
