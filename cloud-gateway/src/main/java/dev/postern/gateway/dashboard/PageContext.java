package dev.postern.gateway.dashboard;

import dev.postern.gateway.access.Caller;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.api.Job;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What every page knows of its reader.
 *
 * @param caller empty when nobody is signed in
 * @param gateway the REST address, for commands
 */
public record PageContext(String path, Optional<Caller> caller, String formKey, String gateway) {
  public boolean may(Scope scope) {
    return caller.filter(known -> known.may(scope)).isPresent();
  }

  public boolean may(Scope scope, Job job) {
    return caller.filter(known -> known.may(scope, job)).isPresent();
  }

  public boolean manages() {
    return may(Scope.SCOPE_MANAGE);
  }

  /** The value of aria-current for a part of the navigation. */
  public @Nullable String current(String part) {
    return path.startsWith(part) || (path.equals("/") && part.equals("/jobs")) ? "page" : null;
  }
}
