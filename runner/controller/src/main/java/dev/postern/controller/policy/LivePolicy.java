package dev.postern.controller.policy;

import dev.postern.controller.ledger.Ledger;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.config.Section;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The policy in force. An invalid file changes nothing, even across a restart. */
public final class LivePolicy {
  private static final Logger LOG = LoggerFactory.getLogger(LivePolicy.class);

  private final PolicyOrigin origin;
  private final Ledger ledger;
  private volatile Optional<Policy> current;
  private volatile Optional<String> problem = Optional.empty();

  public LivePolicy(PolicyOrigin origin, Ledger ledger) {
    this.origin = origin;
    this.ledger = ledger;
    // A stored policy from another origin does not count: it is not the policy that the operator
    // chose.
    current =
        ledger
            .last(Happening.HAPPENING_POLICY_LOADED)
            .filter(entry -> entry.getName().equals(origin.name()))
            .flatMap(entry -> stored(entry.getText()));
    reload();
  }

  /** An earlier release may have accepted what this one refuses. */
  private Optional<Policy> stored(String text) {
    try {
      Policy policy = Policy.from(Section.parse("the last good policy", text, Path.of("")));
      // What a repeated key overrode is not in the stored text, so only the file shows that
      // mistake.
      var _ = readable().filter(file -> file.canonicalText().equals(text)).map(Baselines::inline);
      return Optional.of(policy);
    } catch (InvalidInputException e) {
      LOG.error("The policy that was last in force is no longer valid: {}", e.getMessage());
      return Optional.empty();
    }
  }

  private Optional<Section> readable() {
    try {
      return Optional.of(origin.read());
    } catch (InvalidInputException _) {
      return Optional.empty();
    }
  }

  /** Otherwise a team could keep an old baseline in force by leaving its own file invalid. */
  private boolean hasOutdatedBaseline(Policy policy) {
    try {
      return policy.baseline().isPresent()
          && origin.baseline().map(Policy::from).filter(now -> !policy.includes(now)).isPresent();
    } catch (InvalidInputException _) {
      return false;
    }
  }

  public Optional<Policy> current() {
    return current;
  }

  /** What decides on content: the current policy, or with none, the one that denies everything. */
  public Policy effective() {
    return current.orElse(Policy.NONE);
  }

  /** Why the file as it is now was refused. */
  public Optional<String> problem() {
    return problem;
  }

  /** A change is in the ledger before it is in force. */
  public synchronized void reload() {
    try {
      Section file = Baselines.inline(origin.read());
      if (current.filter(policy -> policy.text().equals(file.canonicalText())).isEmpty()) {
        Policy policy = Policy.from(file);
        ledger.append(
            LedgerEntry.newBuilder()
                .setEvent(Happening.HAPPENING_POLICY_LOADED)
                .setPolicy(policy.hash())
                .setName(origin.name())
                .setText(policy.text()));
        current = Optional.of(policy);
        LOG.info("The policy {} is in force, as {}", origin.name(), policy.hash().substring(0, 12));
        PolicyWarnings.of(policy).forEach(LOG::warn);
      }
      problem = Optional.empty();
    } catch (InvalidInputException e) {
      boolean outdated = current.filter(this::hasOutdatedBaseline).isPresent();
      if (outdated) {
        current = Optional.empty();
      }
      if (outdated || !problem.equals(Optional.of(e.getMessage()))) {
        LOG.error(
            "The policy is refused, and {}: {}",
            current.isPresent() ? "the last good one stays" : "with none the runner takes no jobs",
            e.getMessage());
        ledger.append(
            LedgerEntry.newBuilder()
                .setEvent(Happening.HAPPENING_POLICY_REFUSED)
                .setName(origin.name())
                .setReason(e.getMessage()));
        problem = Optional.of(e.getMessage());
      }
    }
  }
}
