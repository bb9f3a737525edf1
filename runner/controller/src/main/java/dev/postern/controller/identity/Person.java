package dev.postern.controller.identity;

import dev.postern.proto.console.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Someone whose identity has been checked.
 *
 * @param subject their id at the OpenID provider; empty for anyone else
 * @param groups empty for the owner of a local runner, whom no rule's groups could keep from its
 *     files
 */
public record Person(String name, String subject, Optional<Set<String>> groups) {
  public Person(String name, Optional<Set<String>> groups) {
    this(name, "", groups);
  }

  /** True when a rule names no groups, or one of this person's. */
  public boolean isAmong(List<String> approvers) {
    return approvers.isEmpty()
        || groups.map(own -> approvers.stream().anyMatch(own::contains)).orElse(true);
  }

  public Statement.Builder statement() {
    return Statement.newBuilder().setName(name).setSubject(subject);
  }
}
