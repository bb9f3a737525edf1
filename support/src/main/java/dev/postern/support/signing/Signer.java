package dev.postern.support.signing;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Json;
import dev.postern.document.Times;
import dev.postern.proto.Action;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Signature;
import dev.postern.proto.SignedJob;
import dev.postern.proto.SignedStep;
import dev.postern.support.Ids;
import dev.postern.support.pki.Dsse;
import dev.postern.support.pki.Keys;
import dev.postern.support.pki.Pem;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.time.Duration;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;

/** Signs jobs and steps with a caller's key. */
public final class Signer {
  /** For a job with no timeout of its own. */
  private static final Duration JOB_VALIDITY = Duration.ofHours(1);

  /** A step may wait behind others, and for its session to open. */
  private static final Duration STEP_VALIDITY = Duration.ofMinutes(30);

  private final PrivateKey key;
  private final InstantSource clock;

  public Signer(PrivateKey key, InstantSource clock) {
    this.key = key;
    this.clock = clock;
  }

  public static Signer read(Path file, InstantSource clock) {
    PrivateKey key = Pem.privateKey(file);
    if (!Keys.isEd25519OrP256(key)) {
      throw new InvalidInputException(
          file
              + ": the key must be Ed25519 or P-256; make one with: openssl genpkey -algorithm ed25519");
    }
    return new Signer(key, clock);
  }

  public Signature job(JobSpec spec, String pool) {
    Duration validity = spec.hasTimeout() ? Times.toDuration(spec.getTimeout()) : JOB_VALIDITY;
    return sign(
        Dsse.JOB,
        SignedJob.newBuilder()
            .setId(Ids.next())
            .setPool(pool)
            .setExpiresAt(after(validity))
            .setSpec(spec)
            .build());
  }

  public Signature step(String session, String id, Action action) {
    return sign(
        Dsse.STEP,
        SignedStep.newBuilder()
            .setJobId(session)
            .setId(id)
            .setExpiresAt(after(STEP_VALIDITY))
            .setAction(action)
            .build());
  }

  private Timestamp after(Duration validity) {
    return Times.toProto(clock.instant().plus(validity).truncatedTo(ChronoUnit.MILLIS));
  }

  private Signature sign(Dsse type, Message content) {
    ByteString payload = ByteString.copyFromUtf8(Json.compact(content));
    return Signature.newBuilder().setPayload(payload).setValue(type.sign(payload, key)).build();
  }
}
