package dev.postern.gateway.dashboard;

import dev.postern.gateway.access.Caller;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.admin.Token;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What every page knows of its reader.
 *
 * @param token empty when nobody is signed in
 * @param gateway the REST address, for commands
 */
public record PageContext(String path, Optional<Token> token, String formKey, String gateway) {
  public boolean may(Scope scope) {
    return token.filter(known -> Caller.of(known).may(scope)).isPresent();
  }

  public boolean manages() {
    return may(Scope.SCOPE_MANAGE);
  }

  /** The value of aria-current for a part of the navigation. */
  public @Nullable String current(String part) {
    return path.startsWith(part) || (path.equals("/") && part.equals("/jobs")) ? "page" : null;
  }
}
