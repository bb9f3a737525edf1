package dev.postern.controller.admission;

import dev.postern.document.InvalidInputException;
import dev.postern.proto.FailureClass;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Signature;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Sources;
import dev.postern.support.pki.Dsse;
import dev.postern.support.pki.Keys;
import dev.postern.support.pki.Pem;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The public keys of those who may ask a profile for work. With none, the gateway's word is enough.
 *
 * @param unsignedReviews a review that brings nothing but its commit needs no signature
 */
public record Signers(List<SecretSource> sources, boolean unsignedReviews) {
  /** They are read for each job, so a key that is taken out stops counting with no restart. */
  public List<PublicKey> keys(Map<String, String> environment) throws JobFailure {
    try {
      List<PublicKey> keys = new ArrayList<>();
      for (SecretSource source : sources) {
        List<PublicKey> read = Pem.publicKeys(source.label(), source.read(environment));
        if (!read.stream().allMatch(Keys::isEd25519OrP256)) {
          throw new InvalidInputException(
              source.label() + ": holds a key that is neither Ed25519 nor P-256");
        }
        keys.addAll(read);
      }
      return keys;
    } catch (InvalidInputException e) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_SECRET_UNAVAILABLE,
          "The profile's signers cannot be used: " + e.getMessage() + ".");
    }
  }

  boolean takesUnsigned(JobSpec spec) {
    return sources.isEmpty()
        || (unsignedReviews && spec.getSource().hasGit() && Sources.brought(spec).isEmpty());
  }

  /** The fingerprint of the key that made the signature. */
  Optional<String> signerOf(Dsse type, Signature signature, Map<String, String> environment)
      throws JobFailure {
    return keys(environment).stream()
        .filter(key -> type.isSigned(signature.getPayload(), signature.getValue(), key))
        .map(Keys::fingerprint)
        .findFirst();
  }
}
