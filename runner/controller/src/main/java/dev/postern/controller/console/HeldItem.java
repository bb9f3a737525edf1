package dev.postern.controller.console;

import dev.postern.controller.identity.Permission;
import dev.postern.controller.release.Approvals;
import dev.postern.controller.release.Quorum;
import dev.postern.proto.Decision;
import dev.postern.proto.console.Item;
import dev.postern.support.page.ReportText;
import java.util.Optional;

/**
 * An item as one person finds it.
 *
 * @param whyNotApprove the rest of a sentence about it, for an approver who may not approve it
 */
public record HeldItem(
    Item item, boolean mayReject, Optional<String> whyNotApprove, boolean mayAsk) {
  static HeldItem of(Item item, User user, Approvals approvals) {
    Quorum quorum = approvals.quorumOf(item);
    boolean held = item.getDecision() == Decision.DECISION_HELD;
    boolean approver = held && user.may(Permission.DECIDE);
    return new HeldItem(
        quorum.current(),
        approver && quorum.whyNotDecide(user.person()).isEmpty(),
        quorum.whyNotApprove(user.person()).filter(_ -> approver),
        held
            && item.getDestination().isEmpty()
            && !quorum.hasAsked(user.person().statement().build()));
  }

  public boolean mayApprove() {
    return mayReject && whyNotApprove.isEmpty();
  }

  /** In a few words. */
  public String status() {
    if (item.getDecision() != Decision.DECISION_HELD) {
      return ReportText.decision(item.getDecision(), item.getUnsent());
    }
    return item.getAwaitsRequest()
        ? "not asked for"
        : item.getQuorum() == 1
            ? "waits for approval"
            : item.getApprovalsCount() + " of " + item.getQuorum() + " approvals";
  }
}
