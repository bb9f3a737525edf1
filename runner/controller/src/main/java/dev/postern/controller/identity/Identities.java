package dev.postern.controller.identity;

/** Authenticates and authorises people by their tokens. Errors are gRPC statuses. */
public interface Identities {
  /** Throws UNAUTHENTICATED for a token that is nobody's. */
  Person identify(String token);

  boolean allows(String token, Permission permission);
}
