package dev.postern.gateway.access;

import dev.postern.proto.admin.Scope;
import dev.postern.proto.admin.Token;
import dev.postern.support.Statuses;
import dev.postern.support.document.Labels;
import java.util.Set;

/**
 * Whoever holds an API token, or the GitHub App.
 *
 * @param name what the token was called, which other tokens may be called too
 * @param id owns the jobs that it submits
 */
public record Caller(String tenant, String name, String id, Set<Scope> scopes) {
  /** Cannot clash with a token's id, since those are hexadecimal. */
  private static final String GITHUB = "github";

  public Caller {
    scopes = Set.copyOf(scopes);
  }

  public static Caller of(Token token) {
    return new Caller(
        token.getTenant(), token.getName(), token.getId(), Set.copyOf(token.getScopesList()));
  }

  /** Without cancel, so that a push supersedes only the reviews of its pull request. */
  public static Caller gitHubApp(String tenant) {
    return new Caller(tenant, GITHUB, GITHUB, Set.of(Scope.SCOPE_SUBMIT, Scope.SCOPE_READ));
  }

  /** The App owns a rerun of a pull request's review, so that a later push supersedes it. */
  public Caller rerunning(Caller first) {
    return first.id.equals(GITHUB) ? new Caller(tenant, name, GITHUB, scopes) : this;
  }

  public boolean may(Scope scope) {
    return scopes.contains(scope) || scopes.contains(Scope.SCOPE_MANAGE);
  }

  public boolean mayEndJobsOf(Caller owner) {
    return id.equals(owner.id) || may(Scope.SCOPE_CANCEL);
  }

  /** Whoever acts in a session sees what it shows, and can close it. */
  public void requireSessionsOf(Caller owner) {
    if (!id.equals(owner.id)) {
      String why = ", which another token's session needs";
      require(Scope.SCOPE_READ, why);
      require(Scope.SCOPE_CANCEL, why);
    }
  }

  void require(Scope scope) {
    require(
        scope,
        scope == Scope.SCOPE_MANAGE
            ? "; make one with: postern gateway token create --kind api --scopes manage"
            : "");
  }

  private void require(Scope scope, String advice) {
    if (!may(scope)) {
      throw Statuses.denied("the token lacks the scope " + Labels.of(scope) + advice);
    }
  }
}
