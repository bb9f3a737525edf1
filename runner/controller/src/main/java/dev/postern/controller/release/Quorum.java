package dev.postern.controller.release;

import dev.postern.controller.identity.Person;
import dev.postern.controller.policy.PolicyDecision;
import dev.postern.controller.policy.Rule;
import dev.postern.proto.Decision;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Who must still approve a held item, under the policy as it is now. It does no I/O.
 *
 * @param now a policy that was tightened meanwhile also applies to the items that wait
 */
public record Quorum(Item item, PolicyDecision now) {
  private static final String VIA_GATEWAY = " (via the gateway)";

  public int needed() {
    return Math.max(Math.max(1, item.getQuorum()), now.rule().map(Rule::quorum).orElse(1));
  }

  /** The groups that the policy asks for now, which may not be those of the item. */
  List<String> groups() {
    return now.rule().map(Rule::approvers).orElse(List.of());
  }

  /**
   * An approval stops counting if its maker then asks for the item, or the policy comes to ask for
   * other groups.
   */
  public List<Statement> counted() {
    return item.getApprovalsList().stream()
        .filter(approval -> !hasAsked(approval))
        .filter(approval ->
            groups().isEmpty()
                || (approval.getApproversCount() > 0
                    && groups().containsAll(approval.getApproversList())))
        .toList();
  }

  /** The item as people should see it, with what it needs now. */
  public Item current() {
    if (item.getDecision() != Decision.DECISION_HELD) {
      return item;
    }
    List<String> both = groups().stream().filter(item.getApproversList()::contains).toList();
    return item.toBuilder()
        .setQuorum(needed())
        .clearApprovals()
        .addAllApprovals(counted())
        .clearApprovers()
        .addAllApprovers(
            groups().isEmpty() ? item.getApproversList() : both.isEmpty() ? groups() : both)
        .build();
  }

  public boolean hasAsked(Statement person) {
    return item.getRequestsList().stream().anyMatch(request -> isSamePerson(request, person));
  }

  /** The rest of a sentence about the item, if the person may not even reject it. */
  public Optional<String> whyNotDecide(Person person) {
    return whyNotAmong(person, item.getApproversList());
  }

  /** The same for approving it. */
  public Optional<String> whyNotApprove(Person person) {
    Statement own = person.statement().build();
    if (now.action() == Rule.Action.DENY) {
      return Optional.of("cannot be approved: the policy now says " + now.describe());
    }
    if (hasAsked(own)) {
      return Optional.of(
          "needs someone else's approval, because " + person.name() + " asked for it");
    }
    if (counted().stream().anyMatch(approval -> isSamePerson(approval, own))) {
      return Optional.of(
          "has the approval of "
              + person.name()
              + " already, and needs "
              + needed()
              + " different people");
    }
    return whyNotDecide(person).or(() -> whyNotAmong(person, groups()));
  }

  private static Optional<String> whyNotAmong(Person person, List<String> groups) {
    return person.isAmong(groups)
        ? Optional.empty()
        : Optional.of(
            "needs someone in %s, and %s is not"
                .formatted(String.join(" or ", groups), person.name()));
  }

  /**
   * One person may come through the provider, Kubernetes or the gateway, which put prefixes such as
   * oidc: before the same name or id. Taking two people for one only asks for a third, so any
   * likeness counts.
   */
  static boolean isSamePerson(Statement one, Statement other) {
    return !Collections.disjoint(aliases(one), aliases(other));
  }

  private static List<String> aliases(Statement person) {
    return Stream.of(person.getName(), person.getSubject())
        .map(text -> text.replaceFirst("(?s).*[:#/](?=.)", "").toLowerCase(Locale.ROOT))
        .filter(text -> !text.isEmpty())
        .toList();
  }

  /** A name that only the gateway vouches for says so. */
  public static String nameOf(Statement person) {
    return person.getName() + (person.getViaGateway() ? VIA_GATEWAY : "");
  }

  /** The reverse of {@link #nameOf}. */
  static Statement.Builder named(String name) {
    boolean via = name.endsWith(VIA_GATEWAY);
    return Statement.newBuilder()
        .setName(via ? name.substring(0, name.length() - VIA_GATEWAY.length()) : name)
        .setViaGateway(via);
  }

  public static String namesOf(List<Statement> people) {
    return people.stream().map(Quorum::nameOf).collect(Collectors.joining(", "));
  }
}
