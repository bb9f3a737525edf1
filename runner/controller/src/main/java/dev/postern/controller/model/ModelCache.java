package dev.postern.controller.model;

import dev.postern.controller.admission.Profile;
import dev.postern.document.Json;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Source;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.Script;
import dev.postern.proto.state.ModelResults;
import dev.postern.support.ErrorText;
import dev.postern.support.job.Sources;
import dev.postern.support.masking.Masker;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SealedFiles;
import dev.postern.support.storage.SealedStreams;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the model has worked out for a branch, so that a later push need not ask again. Any of it
 * may be deleted at any time.
 *
 * @param model its name; empty if nothing is to be kept
 */
public record ModelCache(
    Path directory,
    Optional<String> model,
    Optional<SealedStreams> encryption,
    InstantSource clock) {
  private static final Logger LOG = LoggerFactory.getLogger(ModelCache.class);
  private static final Duration LIFETIME = Duration.ofDays(30);
  private static final int MAX_BYTES = 1 << 20;

  /**
   * Names one entry of a job's. A branch's pages can mislead the model, and so can a job's own
   * commands and variables, so no entry is shared with another branch or other settings.
   */
  public Optional<String> key(Profile profile, JobSpec spec, String question) {
    Source source = spec.getSource();
    boolean kept =
        source.hasGit()
            || (profile.cacheAndWarm().untrustedCache()
                && !source.getSnapshot().getRepository().isEmpty());
    return model
        .filter(_ -> kept && profile.cacheAndWarm().cache())
        .map(name ->
            Digests.of(
                Json.compact(
                    Map.of(
                        "key",
                        List.of(
                            name,
                            profile.name(),
                            source.hasGit() ? Sources.name(source) : "",
                            source.getSnapshot().getRepository(),
                            Sources.refName(source.getGit().getRef()),
                            Digests.of(spec.getSettings().toBuilder().clearRequirements().build()),
                            spec.getIgnoreProjectFile(),
                            new TreeSet<>(spec.getSecretsMap().keySet()),
                            question)))));
  }

  public List<Script> scripts(Profile profile, JobSpec spec) {
    return key(profile, spec, "")
        .flatMap(this::find)
        .map(ModelResults::getScriptsList)
        .orElse(List.of());
  }

  /** A later job's gate does not know this one's secrets, so no script that has one is kept. */
  public void keepScripts(Profile profile, JobSpec spec, List<Script> scripts, Masker secrets) {
    ModelResults.Builder results = ModelResults.newBuilder();
    for (Script script : scripts) {
      String text = Json.compact(script);
      if (script.getVerdict() == Verdict.VERDICT_MET && secrets.mask(text).equals(text)) {
        results.addScripts(script);
      }
    }
    key(profile, spec, "").ifPresent(key -> put(key, results.build()));
  }

  /** Empty also if it is damaged, or was stored with another key. */
  public Optional<ModelResults> find(String key) {
    try (InputStream in = new SealedFiles(encryption).open(directory.resolve(key), key)) {
      return Optional.of(ModelResults.parseFrom(in));
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  public void put(String key, ModelResults results) {
    if (results.getSerializedSize() > MAX_BYTES) {
      return;
    }
    try {
      new SealedFiles(encryption)
          .write(PrivateFiles.directory(directory).resolve(key), key, results.toByteString());
    } catch (IOException e) {
      LOG.warn("What the model worked out is not kept: {}", ErrorText.of(e));
    }
  }

  /** Deletes what has expired. */
  public void trim() throws IOException {
    for (Path file : Directories.list(directory)) {
      if (clock.millis() - file.toFile().lastModified() > LIFETIME.toMillis()) {
        Files.deleteIfExists(file);
      }
    }
  }
}
