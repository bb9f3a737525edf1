package dev.postern.controller.release;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.CountingOutputStream;
import com.google.protobuf.ByteString;
import dev.postern.controller.masking.Uncleanable;
import dev.postern.controller.policy.Policy;
import dev.postern.controller.policy.PolicyInput;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.agent.File;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.JobFacts;
import dev.postern.support.Ids;
import dev.postern.support.job.Artifacts;
import dev.postern.support.masking.Detector;
import dev.postern.support.masking.Scrubber;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Cleans an attempt's content into the vault, as items that wait for their decision. It is slow, so
 * it runs outside transactions.
 */
final class Staging {
  private final Vault vault;
  private final ContentCleaner cleaner;
  private final JobFacts facts;
  private final Set<String> names = new HashSet<>();

  Staging(Vault vault, ContentCleaner cleaner, JobFacts facts, List<Item> earlier) {
    this.vault = vault;
    this.cleaner = cleaner;
    this.facts = facts;
    earlier.forEach(item -> names.add(item.getName()));
  }

  Item file(File file, Function<String, ContentSource> agentFiles, Policy policy)
      throws IOException {
    Scrubber scrubber = cleaner.scrubber(policy);
    Item.Builder item =
        named(scrubber.text(file.getName()), file.getKind()).setKindValue(file.getKindValue());
    try (OutputStream sealed = vault.create(item.getId())) {
      var hashing = new HashingOutputStream(Hashing.sha256(), sealed);
      var counting = new CountingOutputStream(hashing);
      cleaner.clean(file, agentFiles, policy, scrubber, counting);
      item.setSha256(hashing.hash().toString())
          .setSize(counting.getCount())
          .addAllDetections(file.getDetectionsList())
          .addAllMasked(
              masked(
                  scrubber,
                  file.getDetectionsList().stream().anyMatch(place -> !place.getReadable())));
    } catch (Uncleanable e) {
      item.setReason(PolicyEnforcement.reasonOf(e));
    } finally {
      if (item.getSha256().isEmpty()) {
        vault.delete(item.getId());
      }
    }
    return item.addAllDetected(scrubber.detected()).build();
  }

  /**
   * A masked patch would not apply, so detectors only report on it, and one that adds a known
   * secret is denied.
   */
  Item patchForGit(ByteString patch, Policy policy) throws IOException {
    Scrubber scrubber = cleaner.scrubber(policy);
    var _ = scrubber.text(patch.toStringUtf8());
    Item.Builder item =
        named("to-push", ArtifactKind.ARTIFACT_KIND_PATCH)
            .setDestination(PolicyInput.GIT)
            .addAllDetected(scrubber.detected());
    if (cleaner.addsASecret(patch)) {
      return item.setReason("It adds a known secret.").build();
    }
    store(item.getId(), patch);
    return measured(item, patch).build();
  }

  /** An excerpt, which needs the vault only if it is not released at once. */
  record Excerpt(Item item, String text) {}

  Excerpt excerpt(String of, String raw, Policy policy) {
    Item.Builder item = named(of + "-excerpt", ArtifactKind.ARTIFACT_KIND_EXCERPT);
    try {
      cleaner.requireCleanable(policy);
    } catch (Uncleanable e) {
      return new Excerpt(item.setReason(PolicyEnforcement.reasonOf(e)).build(), "");
    }
    Scrubber scrubber = cleaner.scrubber(policy);
    String text = ResultFilter.masked(raw, scrubber);
    return new Excerpt(
        measured(item, ByteString.copyFromUtf8(text))
            .addAllDetected(scrubber.detected())
            .addAllMasked(masked(scrubber, false))
            .build(),
        text);
  }

  /** A page that could not be read is painted over, but a design's picture is left as it is. */
  private static List<String> masked(Scrubber scrubber, boolean painted) {
    return scrubber.detected().stream()
        .filter(name -> name.equals(Detector.UNSCANNED) ? painted : scrubber.masks(name))
        .toList();
  }

  void store(String id, ByteString bytes) throws IOException {
    try (OutputStream sealed = vault.create(id)) {
      bytes.writeTo(sealed);
    }
  }

  static Item.Builder measured(Item.Builder item, ByteString bytes) {
    return item.setSha256(Digests.of(bytes.toByteArray())).setSize(bytes.size());
  }

  private Item.Builder named(String wanted, ArtifactKind kind) {
    String name = Artifacts.plainName(wanted, kind, names);
    names.add(name);
    Item.Builder item = Item.newBuilder().setId(Ids.next()).setOf(facts).setName(name);
    return kind == ArtifactKind.UNRECOGNIZED ? item : item.setKind(kind);
  }
}
