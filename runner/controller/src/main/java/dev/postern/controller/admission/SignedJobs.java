package dev.postern.controller.admission;

import com.google.protobuf.Timestamp;
import dev.postern.controller.context.ProcessContext;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import dev.postern.proto.FailureClass;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Signature;
import dev.postern.proto.SignedJob;
import dev.postern.proto.SignedStep;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Offer;
import dev.postern.proto.tunnel.Order;
import dev.postern.support.database.Database;
import dev.postern.support.job.JobFailure;
import dev.postern.support.pki.Dsse;
import dev.postern.support.signing.SignedPayloads;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Supplier;

/**
 * Checks the signatures of jobs and steps, and takes each only once. Checking again what has just
 * been taken, as after a restart, gives the same answer.
 *
 * @param pool from the runner's own settings, since the gateway could say any
 */
public record SignedJobs(String pool, Database database, ProcessContext process) {
  /** A job's longest timeout, and an hour for clocks that differ. */
  private static final Duration LONGEST_VALIDITY = Duration.ofHours(25);

  /** Past its expiry: for a session's steps, and for a clock that is set back. */
  private static final Duration KEPT = Duration.ofDays(7);

  /** As many as an honest gateway makes when sandboxes are lost. */
  private static final int MAX_RUNS = 3;

  private record Taken(int number, int runs, boolean lost) {}

  public void admit(Offer offer, Profile profile) throws JobFailure {
    JobSpec spec = offer.getSpec();
    if (!spec.hasSignature()) {
      if (!profile.signers().takesUnsigned(spec)) {
        throw refusal(
            profile.signers().unsignedReviews()
                ? "The job is not signed, and only a review of a git commit that brings nothing may be unsigned."
                : "The job is not signed, and the repository's profile has signers.");
      }
      return;
    }
    String signer = signerOf("job", Dsse.JOB, spec.getSignature(), profile);
    SignedJob signed = read(() -> SignedPayloads.job(spec.getSignature()));
    if (!signed.getId().equals(offer.getAttempt().getJobId())
        || !isAsSigned(spec, signed.getSpec())) {
      throw refusal("The job is not the one that was signed.");
    }
    if (!signed.getPool().equals(pool)) {
      throw refusal(
          "The job is signed for the pool "
              + signed.getPool()
              + ", and this runner's own setting pool is "
              + pool
              + ".");
    }
    requireCurrent("job", signed.getExpiresAt());
    if (!take(offer.getAttempt(), signer, Times.toInstant(signed.getExpiresAt()))) {
      throw refusal("This runner has taken this signed job before, and takes none twice.");
    }
  }

  /** The gateway offers the time that is left, and nothing else may differ. */
  private static boolean isAsSigned(JobSpec offered, JobSpec signed) {
    return offered.toBuilder()
            .clearSignature()
            .clearTimeout()
            .build()
            .equals(signed.toBuilder().clearTimeout().build())
        && offered.hasTimeout() == signed.hasTimeout()
        && Times.toDuration(offered.getTimeout()).compareTo(Times.toDuration(signed.getTimeout()))
            <= 0;
  }

  private boolean take(AttemptId attempt, String signer, Instant expiry) {
    return database.transaction(handle -> {
      handle.execute("DELETE FROM signed_jobs WHERE kept_until < ?", process.clock().millis());
      Taken before =
          database
              .select(
                  "SELECT number, runs, lost FROM signed_jobs WHERE job_id = ?", attempt.getJobId())
              .find((row, _) -> new Taken(row.getInt(1), row.getInt(2), row.getBoolean(3)))
              .orElse(new Taken(0, 0, true));
      if (before.number() == attempt.getNumber()) {
        return true;
      }
      if (!before.lost() || before.number() > attempt.getNumber() || before.runs() == MAX_RUNS) {
        return false;
      }
      handle.execute(
          "INSERT INTO signed_jobs (job_id, number, runs, lost, signer, kept_until) VALUES (?, ?, 1, 0, ?, ?)"
              + " ON CONFLICT DO UPDATE SET number = excluded.number, runs = runs + 1, lost = 0, signer = excluded.signer, kept_until = max(kept_until, excluded.kept_until)",
          attempt.getJobId(),
          attempt.getNumber(),
          signer,
          expiry.plus(KEPT).toEpochMilli());
      return true;
    });
  }

  /**
   * The attempt will have no result, so the gateway may make another, unless a step has been taken.
   */
  public void lost(AttemptId attempt) {
    database.update(
        "UPDATE signed_jobs SET lost = 1 WHERE job_id = ? AND number = ? AND NOT EXISTS (SELECT 1 FROM signed_steps WHERE signed_steps.job_id = signed_jobs.job_id)",
        attempt.getJobId(),
        attempt.getNumber());
  }

  /** Empty for an attempt that was admitted with no signature. */
  public String signerOf(AttemptId attempt) {
    return database
        .select(
            "SELECT signer FROM signed_jobs WHERE job_id = ? AND number = ?",
            attempt.getJobId(),
            attempt.getNumber())
        .find(String.class)
        .orElse("");
  }

  public void admit(Order order, Profile profile) throws JobFailure {
    if (!order.hasSignature()) {
      if (!profile.signers().sources().isEmpty()) {
        throw refusal("The step is not signed, and the repository's profile has signers.");
      }
      return;
    }
    var _ = signerOf("step", Dsse.STEP, order.getSignature(), profile);
    SignedStep signed = read(() -> SignedPayloads.step(order.getSignature()));
    String job = order.getAttempt().getJobId();
    if (!signed.getJobId().equals(job)
        || !signed.getId().equals(order.getId())
        || !signed.getAction().equals(order.getAction())
        || signerOf(order.getAttempt()).isEmpty()) {
      throw refusal("The step is not the one that was signed for this session.");
    }
    requireCurrent("step", signed.getExpiresAt());
    database.update(
        "INSERT OR IGNORE INTO signed_steps (job_id, id, number) VALUES (?, ?, ?)",
        job,
        order.getId(),
        order.getNumber());
    if (database
            .select(
                "SELECT number FROM signed_steps WHERE job_id = ? AND id = ?", job, order.getId())
            .one(Integer.class)
        != order.getNumber()) {
      throw refusal("This runner has taken this signed step before, and takes none twice.");
    }
  }

  private String signerOf(String what, Dsse type, Signature signature, Profile profile)
      throws JobFailure {
    // Its signer must not go on believing that signatures are checked.
    if (profile.signers().sources().isEmpty()) {
      throw refusal(
          "The "
              + what
              + " is signed, and the repository's profile has no signers to check that with.");
    }
    return profile
        .signers()
        .signerOf(type, signature, process.environment())
        .orElseThrow(() ->
            refusal(
                "The "
                    + what
                    + " was changed after it was signed, or its key is not among the profile's signers."));
  }

  private void requireCurrent(String what, Timestamp expiresAt) throws JobFailure {
    Instant now = process.clock().instant().truncatedTo(ChronoUnit.SECONDS);
    Instant expiry = Times.toInstant(expiresAt);
    if (!now.isBefore(expiry) || expiry.isAfter(now.plus(LONGEST_VALIDITY))) {
      throw refusal(
          "The %s's signature %s %s, and the runner's clock says %s."
              .formatted(
                  what,
                  now.isBefore(expiry)
                      ? "may last " + Times.format(LONGEST_VALIDITY) + " and lasts until"
                      : "expired at",
                  expiry,
                  now));
    }
  }

  private static <T> T read(Supplier<T> payload) throws JobFailure {
    try {
      return payload.get();
    } catch (InvalidInputException e) {
      throw refusal("This runner cannot read what was signed: " + e.getMessage() + ".");
    }
  }

  private static JobFailure refusal(String reason) {
    return new JobFailure(FailureClass.FAILURE_CLASS_SIGNATURE_REFUSED, reason);
  }
}
