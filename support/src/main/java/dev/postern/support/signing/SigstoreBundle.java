package dev.postern.support.signing;

import dev.postern.document.Json;
import dev.postern.proto.Attestation;
import dev.postern.support.pki.Dsse;
import java.util.List;
import java.util.Map;

/** An attestation in the form that cosign reads. */
public final class SigstoreBundle {
  private SigstoreBundle() {}

  public static String of(Attestation attestation) {
    return Json.pretty(
        Map.of(
            "mediaType",
            "application/vnd.dev.sigstore.bundle.v0.3+json",
            "verificationMaterial",
            Map.of("publicKey", Map.of("hint", attestation.getKeyId())),
            "dsseEnvelope",
            Map.of(
                "payloadType",
                Dsse.STATEMENT.payloadType(),
                "payload",
                attestation.getStatementBytes(),
                "signatures",
                List.of(Map.of("sig", attestation.getSignature())))));
  }
}
