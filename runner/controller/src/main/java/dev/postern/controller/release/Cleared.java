package dev.postern.controller.release;

import dev.postern.proto.Decision;
import dev.postern.proto.Reply;
import dev.postern.proto.Verdict;
import dev.postern.support.document.Labels;
import java.util.Base64;
import java.util.Optional;

/**
 * What the model may be told of one thing. It is sent nothing else of a job, and only this package
 * can make one.
 */
public final class Cleared {
  private final Reply reply;

  Cleared(Reply reply) {
    this.reply = reply;
  }

  public boolean isWithheld() {
    return reply.getDecision() != Decision.DECISION_RELEASED;
  }

  public Verdict verdict() {
    return reply.getVerdict();
  }

  public String kind() {
    return Labels.of(reply.getKind());
  }

  public String text() {
    return reply.getText();
  }

  /** A PNG image, in base64. */
  public Optional<String> image() {
    return Optional.of(reply.getImage())
        .filter(png -> !png.isEmpty())
        .map(png -> Base64.getEncoder().encodeToString(png.toByteArray()));
  }
}
