package dev.postern.controller.policy;

import dev.postern.controller.ledger.Ledger;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.InvalidInputException;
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
    // One from another origin does not count: it is not the policy that the operator chose.
    current =
        ledger
            .last(Happening.HAPPENING_POLICY_LOADED)
            .filter(entry -> entry.getName().equals(origin.name()))
            .map(entry ->
                Policy.from(Section.parse("the last good policy", entry.getText(), Path.of(""))));
    reload();
  }

  public Optional<Policy> current() {
    return current;
  }

  /** Why the file as it is now was refused. */
  public Optional<String> problem() {
    return problem;
  }

  /** A change is in the ledger before it is in force. */
  public synchronized void reload() {
    try {
      Section file = origin.read();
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
      if (!problem.equals(Optional.of(e.getMessage()))) {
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
