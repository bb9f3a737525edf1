package dev.postern.controller.release;

import com.google.protobuf.ByteString;
import dev.postern.controller.masking.ArtifactScrubber;
import dev.postern.controller.masking.Detector;
import dev.postern.controller.masking.Masker;
import dev.postern.controller.masking.Scrubber;
import dev.postern.controller.masking.Uncleanable;
import dev.postern.controller.policy.Policy;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.agent.File;
import dev.postern.proto.state.AttemptState;
import dev.postern.support.job.Artifacts;
import dev.postern.support.sandbox.AssignedSecrets;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Masks what one attempt produced, with the secrets that are known at one point of it. */
final class Cleaner {
  private final AttemptState state;
  private final Masker masker;

  Cleaner(AttemptState state) {
    this.state = state;
    masker =
        new Masker(
            Stream.concat(
                    AssignedSecrets.all(state.getAssignment()).stream(),
                    state.getConclusion().getSeenSecretsList().stream())
                .toList());
  }

  Scrubber scrubber(Policy policy) {
    return policy.scrubber(masker);
  }

  /** Throws unless every secret that the application may have repeated is known. */
  void requireCleanable() throws Uncleanable {
    if (state.getConclusion().getSeenSecretsOverflowed()) {
      throw new Uncleanable("the browser saw more credentials than can be masked");
    }
  }

  void clean(
      File file,
      Function<String, Content> agentFiles,
      Policy policy,
      Scrubber scrubber,
      OutputStream out)
      throws IOException, Uncleanable {
    requireCleanable();
    if (Artifacts.isPixels(file.getKind())) {
      readShownText(file, agentFiles, policy, scrubber);
    }
    // A secret cannot be covered before a moving page shows it.
    if (file.getKind() == ArtifactKind.ARTIFACT_KIND_VIDEO
        && (scrubber.detected().contains(Detector.KNOWN_SECRET) || file.getShownText().isEmpty())) {
      throw new Uncleanable(
          "the page showed a secret, or more text than can be checked, while it was filmed");
    }
    try (InputStream raw = agentFiles.apply(file.getName()).open()) {
      new ArtifactScrubber(scrubber).scrub(file.getKind(), raw, out);
    }
  }

  boolean addsASecret(ByteString patch) {
    String added =
        patch
            .toStringUtf8()
            .lines()
            .filter(line -> line.startsWith("+"))
            .map(line -> line.substring(1))
            .collect(Collectors.joining("\n"));
    return !masker.mask(added).equals(added);
  }

  /** Detectors cannot read pixels, so they read the text that the page showed. */
  private void readShownText(
      File file, Function<String, Content> agentFiles, Policy policy, Scrubber scrubber)
      throws IOException, Uncleanable {
    if (!state.getAssignment().getCoverList().containsAll(policy.cover())) {
      throw new Uncleanable("the policy gained a selector to cover after the job began");
    }
    if (file.getShownText().isEmpty()) {
      scrubber.note(Detector.UNSCANNED);
      return;
    }
    try (InputStream text = agentFiles.apply(file.getShownText()).open();
        OutputStream nowhere = scrubber.stream(OutputStream.nullOutputStream())) {
      text.transferTo(nowhere);
    }
  }
}
