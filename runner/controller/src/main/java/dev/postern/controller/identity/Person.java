package dev.postern.controller.identity;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Someone whose identity has been checked.
 *
 * @param groups empty for the owner of a local runner, whom no rule's groups could keep from its
 *     files
 */
public record Person(String name, Optional<Set<String>> groups) {
  /** True when a rule names no groups, or one of this person's. */
  public boolean isAmong(List<String> approvers) {
    return approvers.isEmpty()
        || groups.map(own -> approvers.stream().anyMatch(own::contains)).orElse(true);
  }
}
