package dev.postern.support.pki;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.postern.proto.tunnel.Event;
import dev.postern.support.storage.Digests;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/**
 * The gateway's confirmation that it stored an event. For an event with content it signs the time,
 * the job and the content's digest, which the ledger's entry has too.
 *
 * @param event the SHA-256 of the event as it arrived
 */
public record Receipt(String time, String event, Optional<String> signature) {
  public static Receipt of(Event event, Instant now, PrivateKey key) {
    String time = now.truncatedTo(ChronoUnit.MILLIS).toString();
    return new Receipt(
        time,
        Digests.of(event.toByteArray()),
        Optional.of(contentOf(event))
            .filter(digest -> !digest.isEmpty())
            .map(digest -> Keys.sign(statement(time, event.getAttempt().getJobId(), digest), key)));
  }

  /** Accepts any text, since a gateway may have sent anything. */
  public static Receipt parse(String text) {
    List<String> parts = Splitter.on(' ').limit(3).splitToList(text);
    return new Receipt(
        parts.getFirst(), Iterables.get(parts, 1, ""), parts.stream().skip(2).findFirst());
  }

  public boolean isSignedBy(PublicKey key, String job, String digest) {
    return signature
        .filter(signed -> Keys.isSigned(statement(time, job, digest), signed, key))
        .isPresent();
  }

  private static String statement(String time, String job, String digest) {
    return String.join(" ", "Postern receipt", time, job, digest);
  }

  /** The digest by which the ledger knows an event's content, or nothing if it has none. */
  private static String contentOf(Event event) {
    return switch (event.getKindCase()) {
      case COMMIT -> Digests.of(event.getCommit());
      case PUSHED -> Digests.of(event.getPushed());
      case LOG -> Digests.of(event.getLog().getData().toByteArray());
      case ARTIFACT -> event.getArtifact().getSha256();
      case REPLY -> event.getReply().getSha256();
      case RESULT, ABANDONED ->
          Digests.of(event.toBuilder().clearAttempt().clearSequence().build().toByteArray());
      case ACCEPTED, PHASE_STARTED, PHASE_ENDED, WAITING, OPENED, KIND_NOT_SET -> "";
    };
  }

  @Override
  public String toString() {
    return time + " " + event + signature.map(signed -> " " + signed).orElse("");
  }
}
