package dev.postern.controller.cache;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.sandbox.AgentLink;
import dev.postern.controller.sandbox.Lease;
import dev.postern.document.Labels;
import dev.postern.document.Times;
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
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.PullRequests;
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
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves caches to and from sandboxes, beside the job and never in its way. Whatever fails here is
 * only logged.
 */
public final class Caches implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Caches.class);

  /** Each save keeps a sandbox beyond the runner's capacity. */
  private static final int MAX_SAVES = 4;

  private static final int MAX_REMEMBERED = 1000;
  private static final Duration LAST_SAVES = Duration.ofSeconds(60);

  /** A sandbox that a cache goes to or comes from. */
  public record Target(String name, Profile profile, String runtime, AgentLink link) {}

  /** What is kept of a job in order to guess at the next one's cache. It holds no secret. */
  public static final class Expectation {
    private final CacheAccess access;
    private final String runtime;

    private Expectation(CacheAccess access, String runtime) {
      this.access = access;
      this.runtime = runtime;
    }
  }

  private record Reader(String scope, List<CacheAccess.Owner> reads) {}

  private final CacheIndex index;
  private final SecretBox secrets;

  /** The key that each branch and pull request last asked for, which its next push likely has. */
  private final Cache<Reader, String> lastKeys =
      CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).build();

  private final MeterRegistry meters;
  private final Set<Thread> saving = ConcurrentHashMap.newKeySet();

  public Caches(
      CacheConfig config,
      List<Profile> profiles,
      Path data,
      SecretBox secrets,
      MeterRegistry meters,
      ProcessContext process) {
    this.secrets = secrets;
    this.meters = meters;
    index =
        new CacheIndex(
            new ArchiveStore(
                config.directory().orElse(data.resolve("cache")),
                config
                    .bucket()
                    .map(settings ->
                        new Bucket(
                            settings,
                            process.environment(),
                            () -> Profile.authoritiesOf(profiles, process.environment()))),
                config.encrypted() ? Optional.of(new SealedStreams(secrets)) : Optional.empty()),
            config.size(),
            process.clock());
  }

  public boolean serves(Profile profile, JobSpec spec) {
    return index.size() > 0
        && !spec.getSource().hasPreview()
        && profile.cacheAndWarm().cache()
        && !access(profile, spec, CacheQuery.getDefaultInstance()).reads().isEmpty();
  }

  private CacheAccess access(Profile profile, JobSpec spec, CacheQuery query) {
    return CacheAccess.of(profile, spec, query, secrets::digest);
  }

  /** By the gateway's word for the job's ref. The agent drops a wrong guess unread. */
  public Optional<Expectation> expect(Profile profile, String runtime, JobSpec spec) {
    String ref = spec.getSource().getGit().getRef();
    CacheQuery.Builder query = CacheQuery.newBuilder();
    PullRequests.of(ref)
        .ifPresentOrElse(
            query::setPullRequest,
            () -> query.setBranch(ref.isEmpty() ? "HEAD" : ref.replaceFirst("^refs/heads/", "")));
    return serves(profile, spec)
        ? Optional.of(new Expectation(access(profile, spec, query.build()), runtime))
        : Optional.empty();
  }

  /** The entry that a job is likely to need. */
  public Optional<CacheEntry> likely(Expectation job) throws IOException {
    CacheAccess access = job.access;
    List<CacheEntry> entries =
        index.in(access.scope()).stream()
            .filter(entry -> entry.getRuntime().equals(job.runtime))
            .toList();
    return Optional.ofNullable(lastKeys.getIfPresent(new Reader(access.scope(), access.reads())))
        .or(() -> access.nearest(entries).map(CacheEntry::getKey))
        .flatMap(key -> access.best(entries, key));
  }

  public void guess(Target sandbox, Expectation job) {
    inBackground(
        sandbox,
        () -> {
          Optional<CacheEntry> entry = likely(job);
          if (entry.isPresent()) {
            offer(sandbox, entry, true);
          }
        });
  }

  public void answer(Target sandbox, JobSpec spec, CacheQuery query) {
    inBackground(
        sandbox,
        () -> {
          CacheAccess access = access(sandbox.profile(), spec, query);
          Optional<CacheEntry> entry = find(access, query);
          entry.ifPresent(index::touch);
          lastKeys.put(new Reader(access.scope(), access.reads()), query.getKey());
          count(entry.map(found -> isExact(found, query) ? "exact" : "nearest").orElse("miss"));
          offer(sandbox, entry, false);
        });
  }

  private Optional<CacheEntry> find(CacheAccess access, CacheQuery query) throws IOException {
    return access.best(
        index.in(access.scope()).stream()
            .filter(each -> each.getPlatform().equals(query.getPlatform()))
            .toList(),
        query.getKey());
  }

  private static boolean isExact(CacheEntry entry, CacheQuery query) {
    return entry.getKey().equals(query.getKey());
  }

  boolean hasExact(Profile profile, JobSpec spec, CacheQuery query) throws IOException {
    return find(access(profile, spec, query), query)
        .filter(entry -> isExact(entry, query))
        .isPresent();
  }

  /** Returns when the agent has unpacked what it asked for. */
  public void offer(Target sandbox, Optional<CacheEntry> entry, boolean guess)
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
        index.delete(entry.orElseThrow());
      }
    }
  }

  /** Returns false if the archive is damaged or missing. */
  private boolean send(Target sandbox, CacheEntry entry, StoredPart part)
      throws IOException, InterruptedException {
    PutCacheRequest header =
        PutCacheRequest.newBuilder().setEntry(entry.getId()).setPart(part).build();
    try (InputStream archive = index.archives().open(CacheIndex.name(entry, part.getPart()))) {
      return sandbox.link().putCache(header, archive);
    } catch (NoSuchFileException _) {
      withdraw(sandbox, header);
      return false;
    } catch (IOException e) {
      withdraw(sandbox, header);
      throw e;
    }
  }

  /** One byte is no archive, which tells the agent at once not to wait for the real one. */
  private static void withdraw(Target sandbox, PutCacheRequest header)
      throws IOException, InterruptedException {
    try {
      var _ = sandbox.link().putCache(header, new ByteArrayInputStream(new byte[1]));
    } catch (AgentLink.Broken _) {
      // It has seen the archive break off, or has gone.
    }
  }

  /** If the cache is to be saved, this takes the lease over, and releases it after the save. */
  public synchronized void save(
      Lease lease, Profile profile, String runtime, JobSpec spec, CacheClaim claim) {
    CacheAccess access = access(profile, spec, claim.getQuery());
    if (access.writes().isEmpty() || saving.size() >= MAX_SAVES) {
      return;
    }
    CacheEntry entry =
        CacheEntry.newBuilder()
            .setId(Ids.next())
            .setScope(access.scope())
            .setOwner(access.writes().get().name())
            .setVariant(access.writes().get().variant())
            .setSelfContained(claim.getSelfContained())
            .setSetupOnly(claim.getSetupOnly())
            .setKey(claim.getQuery().getKey())
            .setPlatform(claim.getQuery().getPlatform())
            .setRuntime(runtime)
            .addAllWanted(claim.getWantedList())
            .build();
    Lease own = lease.transfer();
    Thread thread =
        Thread.ofVirtual()
            .name("cache")
            .unstarted(() -> {
              try {
                Thread.sleep(Lease.RESULT_FIRST);
                AgentLink link = own.awaitAgent(Duration.ZERO, () -> false);
                saveParts(
                    new Target(own.name(), profile, runtime, link), entry, claim.getPartsList());
              } catch (JobFailure | IOException | InterruptedException | RuntimeException e) {
                LOG.warn(
                    "The dependency cache of {} is not saved: {}", own.name(), ErrorText.of(e));
              } finally {
                own.release();
                saving.remove(Thread.currentThread());
              }
            });
    saving.add(thread);
    thread.start();
  }

  private void saveParts(Target sandbox, CacheEntry empty, List<CachePart> parts)
      throws IOException, InterruptedException {
    CacheEntry.Builder entry = empty.toBuilder();
    Files.createDirectories(PrivateFiles.directory(index.directory()).resolve(empty.getScope()));
    for (CachePart part : parts) {
      // cache.size may be a bucket's, and the saves must not fill the volume on their way there.
      long room = Files.getFileStore(index.directory()).getUsableSpace() / (MAX_SAVES + 1);
      SaveCacheRequest request =
          SaveCacheRequest.newBuilder()
              .setPart(part)
              .setMaxBytes(Math.min(index.size() / 2, room))
              .build();
      try {
        entry.addParts(
            index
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
      index.add(entry.setSavedAt(Times.toProto(index.clock().instant())).build());
      count("saved");
      LOG.info("Saved the dependency cache of {}", sandbox.name());
    }
  }

  private void count(String result) {
    meters.counter("postern.cache", "result", result).increment();
  }

  private static void inBackground(Target sandbox, PeriodicTasks.Task work) {
    Thread.startVirtualThread(() -> {
      try {
        work.run();
      } catch (IOException | InterruptedException | RuntimeException e) {
        LOG.info("A dependency cache did not reach {}: {}", sandbox.name(), ErrorText.of(e));
      }
    });
  }

  public boolean isSaving() {
    return !saving.isEmpty();
  }

  public void trim() throws IOException, InterruptedException {
    index.trim();
  }

  @Override
  public void close() {
    long start = System.nanoTime();
    saving.forEach(thread ->
        Uninterruptibles.joinUninterruptibly(
            thread, LAST_SAVES.minusNanos(System.nanoTime() - start)));
    index.archives().bucket().ifPresent(Bucket::close);
  }
}
