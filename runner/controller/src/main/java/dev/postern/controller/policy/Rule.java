package dev.postern.controller.policy;

import dev.postern.support.config.Section;
import java.time.Duration;
import java.util.List;

/** One rule of a policy. All after its action matters only when it holds. */
public record Rule(
    String name,
    Condition when,
    Action action,
    List<String> approvers,
    Duration expires,
    boolean onRequest,
    int quorum) {
  private static final int MAX_QUORUM = 10;
  public static final Duration LONGEST_HOLD = Duration.ofDays(365);

  public enum Action {
    ALLOW,
    HOLD,
    DENY;

    boolean isStricterThan(Action other) {
      return compareTo(other) > 0;
    }
  }

  static Rule from(Section section, List<String> detectors) {
    section.only("name", "when", "action", "approvers", "expires", "onRequest", "quorum");
    Action action =
        section
            .choice("action", Action.class)
            .orElseThrow(() -> section.problem("action", "is required: allow, hold or deny"));
    for (String key : List.of("approvers", "expires", "onRequest", "quorum")) {
      if (action != Action.HOLD && section.has(key)) {
        throw section.problem(key, "belongs only to a rule whose action is hold");
      }
    }
    Duration expires = section.duration("expires", Duration.ofDays(3));
    if (expires.compareTo(LONGEST_HOLD) > 0) {
      throw section.problem("expires", "may be at most 365d");
    }
    return new Rule(
        section.text("name"),
        section
            .parsed("when", text -> Condition.compile(text, detectors))
            .orElseThrow(() -> section.problem("when", "is required; \"true\" matches everything")),
        action,
        section.texts("approvers"),
        expires,
        section.flag("onRequest", false),
        section.number("quorum", 1, 1, MAX_QUORUM));
  }

  /**
   * For a baseline's rule, where a rule that extends it holds too. That one may ask for more
   * people, and for the queue at once.
   */
  Rule tightenedBy(Rule other) {
    return new Rule(
        name,
        when,
        action,
        approvers,
        expires,
        onRequest && other.onRequest,
        Math.max(quorum, other.quorum));
  }
}
