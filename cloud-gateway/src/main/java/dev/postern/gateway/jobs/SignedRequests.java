package dev.postern.gateway.jobs;

import dev.postern.document.InvalidInputException;
import dev.postern.proto.JobSpec;
import dev.postern.proto.SignedJob;
import dev.postern.proto.SignedStep;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.proto.api.TakeStepRequest;
import dev.postern.support.Ids;
import dev.postern.support.signing.SignedPayloads;

/**
 * Fills in a request from what its caller signed. The gateway checks no signature: only the
 * runner's check counts.
 */
final class SignedRequests {
  private SignedRequests() {}

  static SubmitJobRequest unpack(SubmitJobRequest request) {
    if (!request.getSpec().hasSignature()) {
      return request;
    }
    if (request.getSpec().getAllFields().size() > 1 || !request.getPool().isEmpty()) {
      throw new InvalidInputException(
          "a signed job has its pool, its source and all else that it asks in signature.payload, and not beside it");
    }
    SignedJob signed = SignedPayloads.job(request.getSpec().getSignature());
    return request.toBuilder()
        .setPool(signed.getPool())
        .setSpec(signed.getSpec().toBuilder().setSignature(request.getSpec().getSignature()))
        .build();
  }

  /** A signed job's id is its signer's choice, so that its steps can name it. */
  static String idFor(JobSpec spec) {
    return spec.hasSignature() ? SignedPayloads.job(spec.getSignature()).getId() : Ids.next();
  }

  static TakeStepRequest unpack(TakeStepRequest request) {
    if (!request.hasSignature()) {
      return request;
    }
    SignedStep signed = SignedPayloads.step(request.getSignature());
    if (request.hasAction()
        || !request.getId().isEmpty()
        || !signed.getJobId().equals(request.getJobId())) {
      throw new InvalidInputException(
          "a signed step has its id, its action and this session's jobId in signature.payload, and nothing beside it");
    }
    return request.toBuilder().setId(signed.getId()).setAction(signed.getAction()).build();
  }
}
