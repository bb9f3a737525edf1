package dev.postern.controller.identity;

/** Knows people by their tokens. Errors are gRPC statuses. */
public interface Identities {
  /** Throws UNAUTHENTICATED for a token that is nobody's. */
  Person identify(String token);

  boolean allows(String token, Permission right);
}
