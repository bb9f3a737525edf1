package dev.postern.controller.cache;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.admission.ProfileAuthorities;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.sandbox.AgentLink;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.proto.JobSpec;
import dev.postern.proto.agent.CacheClaim;
import dev.postern.proto.agent.CacheEntry;
import dev.postern.proto.agent.CachePart;
import dev.postern.proto.agent.CacheQuery;
import dev.postern.proto.agent.PutCacheRequest;
import dev.postern.proto.agent.SaveCacheRequest;
import dev.postern.proto.agent.StoredPart;
import dev.postern.support.ErrorText;
import dev.postern.support.Ids;
import dev.postern.support.PeriodicTasks;
import dev.postern.support.document.Labels;
import dev.postern.support.document.Times;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SealedStreams;
import dev.postern.support.storage.SecretBox;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves caches to and from sandboxes, beside the job and never in its way. Whatever fails here is
 * only logged.
 */
public final class Caches implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Caches.class);

  /** Each keeps a sandbox beyond the runner's capacity. */
  private static final int MAX_SAVES = 4;

  /** The result goes out first. */
  private static final Duration HEAD_START = Duration.ofMillis(300);

  private static final Duration LAST_SAVES = Duration.ofSeconds(60);

  /** One to talk to. */
  public record Sandbox(String name, Profile profile, String runtime, AgentLink link) {}

  private final CacheIndex shelf;
  private final SandboxDriver driver;
  private final MeterRegistry meters;
  private final Map<String, Thread> saving = new ConcurrentHashMap<>();

  public Caches(
      CacheConfig config,
      List<Profile> profiles,
      Path data,
      SecretBox secrets,
      SandboxDriver driver,
      MeterRegistry meters,
      ProcessContext host) {
    this.driver = driver;
    this.meters = meters;
    shelf =
        new CacheIndex(
            new ArchiveStore(
                config.directory().orElse(data.resolve("cache")),
                config
                    .bucket()
                    .map(settings ->
                        new Bucket(
                            settings,
                            host.environment(),
                            () -> ProfileAuthorities.of(profiles, host.environment()))),
                config.encrypted() ? Optional.of(new SealedStreams(secrets)) : Optional.empty()),
            config.size(),
            host.clock());
  }

  public boolean serves(Profile profile, JobSpec spec) {
    return shelf.size() > 0
        && profile.cacheAndWarm().cache()
        && !CacheAccess.of(profile, spec, CacheQuery.getDefaultInstance()).reads().isEmpty();
  }

  /**
   * The entry that a job is likely to need, by the gateway's word for its ref. The agent drops a
   * wrong guess unread.
   */
  public Optional<CacheEntry> likely(Profile profile, String runtime, JobSpec spec)
      throws IOException {
    String ref = spec.getSource().getGit().getRef();
    CacheAccess rights =
        CacheAccess.of(
            profile,
            spec,
            CacheQuery.newBuilder()
                .setBranch(ref.isEmpty() ? "HEAD" : ref.replaceFirst("^refs/heads/", ""))
                .build());
    return serves(profile, spec)
        ? rights.best(
            shelf.in(rights.scope()).stream()
                .filter(entry -> entry.getRuntime().equals(runtime))
                .toList(),
            "")
        : Optional.empty();
  }

  public void guess(Sandbox sandbox, JobSpec spec) {
    beside(
        sandbox,
        () -> {
          Optional<CacheEntry> entry = likely(sandbox.profile(), sandbox.runtime(), spec);
          if (entry.isPresent()) {
            offer(sandbox, entry, true);
          }
        });
  }

  public void answer(Sandbox sandbox, JobSpec spec, CacheQuery query) {
    beside(
        sandbox,
        () -> {
          CacheAccess rights = CacheAccess.of(sandbox.profile(), spec, query);
          Optional<CacheEntry> entry =
              rights.best(
                  shelf.in(rights.scope()).stream()
                      .filter(each -> each.getPlatform().equals(query.getPlatform()))
                      .toList(),
                  query.getKey());
          entry.ifPresent(shelf::touch);
          count(
              entry
                  .map(found -> found.getKey().equals(query.getKey()) ? "exact" : "nearest")
                  .orElse("miss"));
          offer(sandbox, entry, false);
        });
  }

  /** Returns when the agent has unpacked what it asked for. */
  public void offer(Sandbox sandbox, Optional<CacheEntry> entry, boolean guess)
      throws IOException, InterruptedException {
    List<CachePart> needed = sandbox.link().offerCache(entry, guess);
    for (StoredPart part :
        entry.stream()
            .flatMap(found -> found.getPartsList().stream())
            .filter(each -> needed.contains(each.getPart()))
            .toList()) {
      if (!send(sandbox, entry.orElseThrow(), part)) {
        LOG.warn("A dependency cache is damaged or missing, and is deleted");
        count("unsound");
        shelf.delete(entry.orElseThrow());
      }
    }
  }

  /** Returns false if the archive is damaged or missing. */
  private boolean send(Sandbox sandbox, CacheEntry entry, StoredPart part)
      throws IOException, InterruptedException {
    PutCacheRequest heading =
        PutCacheRequest.newBuilder().setEntry(entry.getId()).setPart(part).build();
    try (InputStream archive = shelf.archives().open(CacheIndex.name(entry, part.getPart()))) {
      return sandbox.link().putCache(heading, archive);
    } catch (NoSuchFileException _) {
      withdraw(sandbox, heading);
      return false;
    } catch (IOException e) {
      withdraw(sandbox, heading);
      throw e;
    }
  }

  /** One byte is no archive, which tells the agent at once not to wait for the real one. */
  private static void withdraw(Sandbox sandbox, PutCacheRequest heading)
      throws IOException, InterruptedException {
    try {
      var _ = sandbox.link().putCache(heading, new ByteArrayInputStream(new byte[1]));
    } catch (AgentLink.Broken _) {
      // It has seen the archive break off, or has gone.
    }
  }

  /** Takes over the sandbox, unless it returns false. It closes the link either way. */
  public synchronized boolean saveAndRemove(Sandbox sandbox, JobSpec spec, CacheClaim claim) {
    CacheAccess rights = CacheAccess.of(sandbox.profile(), spec, claim.getQuery());
    if (rights.writes().isEmpty() || saving.size() >= MAX_SAVES) {
      sandbox.link().close();
      return false;
    }
    CacheEntry entry =
        CacheEntry.newBuilder()
            .setId(Ids.next())
            .setScope(rights.scope())
            .setOwner(rights.writes().get())
            .setKey(claim.getQuery().getKey())
            .setPlatform(claim.getQuery().getPlatform())
            .setRuntime(sandbox.runtime())
            .addAllWanted(claim.getWantedList())
            .build();
    Thread thread =
        Thread.ofVirtual()
            .name("cache")
            .unstarted(() -> {
              try (AgentLink _ = sandbox.link()) {
                Thread.sleep(HEAD_START);
                save(sandbox, entry, claim.getPartsList());
              } catch (IOException | InterruptedException | RuntimeException e) {
                LOG.warn(
                    "The dependency cache of {} is not saved: {}", sandbox.name(), ErrorText.of(e));
              } finally {
                driver.removeOrLeave(sandbox.name());
                saving.remove(sandbox.name());
              }
            });
    saving.put(sandbox.name(), thread);
    thread.start();
    return true;
  }

  private void save(Sandbox sandbox, CacheEntry empty, List<CachePart> parts)
      throws IOException, InterruptedException {
    CacheEntry.Builder entry = empty.toBuilder();
    Files.createDirectories(PrivateFiles.directory(shelf.directory()).resolve(empty.getScope()));
    for (CachePart part : parts) {
      // cache.size may be a bucket's, and the saves must not fill the volume on their way there.
      long room = Files.getFileStore(shelf.directory()).getUsableSpace() / (MAX_SAVES + 1);
      SaveCacheRequest request =
          SaveCacheRequest.newBuilder()
              .setPart(part)
              .setMaxBytes(Math.min(shelf.size() / 2, room))
              .build();
      try {
        entry.addParts(
            shelf
                .archives()
                .<StoredPart>put(
                    CacheIndex.name(empty, part), out -> sandbox.link().saveCache(request, out)));
      } catch (IOException e) {
        LOG.warn(
            "The dependency cache of {} is saved without its part \"{}\": {}",
            sandbox.name(),
            Labels.of(part),
            e.getMessage());
      }
    }
    if (entry.getPartsCount() > 0) {
      shelf.add(entry.setSavedAt(Times.toProto(shelf.clock().instant())).build());
      count("saved");
      LOG.info("Saved the dependency cache of {}", sandbox.name());
    }
  }

  private void count(String result) {
    meters.counter("postern.cache", "result", result).increment();
  }

  private static void beside(Sandbox sandbox, PeriodicTasks.Task work) {
    Thread.startVirtualThread(() -> {
      try {
        work.run();
      } catch (IOException | InterruptedException | RuntimeException e) {
        LOG.info("A dependency cache did not reach {}: {}", sandbox.name(), ErrorText.of(e));
      }
    });
  }

  public boolean owns(String sandbox) {
    return saving.containsKey(sandbox);
  }

  public boolean isSaving() {
    return !saving.isEmpty();
  }

  public void trim() throws IOException, InterruptedException {
    shelf.trim();
  }

  @Override
  public void close() {
    long start = System.nanoTime();
    saving
        .values()
        .forEach(thread ->
            Uninterruptibles.joinUninterruptibly(
                thread, LAST_SAVES.minusNanos(System.nanoTime() - start)));
    shelf.archives().bucket().ifPresent(Bucket::close);
  }
}
