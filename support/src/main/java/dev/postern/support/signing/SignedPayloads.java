package dev.postern.support.signing;

import dev.postern.document.Document;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.Signature;
import dev.postern.proto.SignedJob;
import dev.postern.proto.SignedStep;
import dev.postern.support.storage.TextFiles;

/**
 * Reads what a signature covers, in the same way at the gateway and at the runner. It checks no
 * signature.
 */
public final class SignedPayloads {
  private static final String NAME = "signature.payload";
  private static final int MAX_BYTES = 3 << 20;

  private SignedPayloads() {}

  public static SignedJob job(Signature signature) {
    SignedJob job = document(signature).readInto(SignedJob.newBuilder()).build();
    require(
        job.getId().matches("[a-z0-9]{16,36}"),
        "needs an id of 16 to 36 random lower-case letters and digits");
    require(!job.getPool().isEmpty() && job.hasExpiresAt(), "needs pool and expiresAt");
    require(!job.getSpec().hasSignature(), "cannot hold another signature");
    return job;
  }

  public static SignedStep step(Signature signature) {
    SignedStep step = document(signature).readInto(SignedStep.newBuilder()).build();
    require(
        !step.getJobId().isEmpty() && !step.getId().isEmpty() && step.hasExpiresAt(),
        "needs jobId, id and expiresAt");
    return step;
  }

  private static Document document(Signature signature) {
    return Document.json(
        NAME, TextFiles.decode(NAME, signature.getPayload().toByteArray(), MAX_BYTES));
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new InvalidInputException(NAME + " " + otherwise);
    }
  }
}
