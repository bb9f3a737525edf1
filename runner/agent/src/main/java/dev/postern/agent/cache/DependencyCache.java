package dev.postern.agent.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.postern.agent.app.Application;
import dev.postern.agent.checkout.Checkout;
import dev.postern.agent.checkout.Repository;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.CacheClaim;
import dev.postern.proto.agent.CacheEntry;
import dev.postern.proto.agent.CachePart;
import dev.postern.proto.agent.CacheQuery;
import dev.postern.proto.agent.SaveCacheRequest;
import dev.postern.proto.agent.SaveCacheResponse;
import dev.postern.support.Programs;
import dev.postern.support.document.Json;
import dev.postern.support.document.Labels;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.AssignedSecrets;
import dev.postern.support.stream.ServerStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One job's use of the cache. Whatever goes wrong with it, the job installs afresh. */
public final class DependencyCache {

  private static final CachePart INSTALLED = CachePart.CACHE_PART_INSTALLED;
  private static final CachePart BUILDS = CachePart.CACHE_PART_BUILDS;
  private static final CachePart DOWNLOADS = CachePart.CACHE_PART_DOWNLOADS;

  /**
   * Variables that change what is installed, and that an env file turns into secrets. Other secrets
   * stay out of the key, which is stored.
   */
  private static final Pattern SELECTS_PACKAGES =
      Pattern.compile("(?i)NODE_ENV|YARN_PRODUCTION|p?npm_config_(omit|include|only|production)");

  private final SandboxContext sandbox;
  private final Assignment assignment;
  private final Settings settings;
  private final CacheStaging staging;
  private final CacheSaver saver;
  private final CachePaths paths;
  private final String setup;
  private final CacheQuery.Builder query = CacheQuery.newBuilder();
  private final List<Path> restored = new ArrayList<>();
  private Optional<CacheEntry> entry = Optional.empty();
  private boolean upToDate;

  public DependencyCache(
      SandboxContext sandbox,
      Assignment assignment,
      Settings settings,
      Repository repository,
      CacheStaging staging,
      CacheSaver saver)
      throws JobFailure, IOException, InterruptedException {
    this.sandbox = sandbox;
    this.assignment = assignment;
    this.settings = settings;
    this.staging = staging;
    this.saver = saver;
    SortedMap<String, String> deciding = decidingFiles(repository);
    paths = CachePaths.of(sandbox.layout().workspace(), deciding.keySet());
    setup =
        settings.getSetup()
            + settings.getServicesList().stream()
                .map(Service::getSetup)
                .collect(Collectors.joining());
    query.setKey(keyOf(assignment, settings, deciding)).setPlatform(platform());
  }

  /** The git ids, by path, of the files that decide what setup installs. */
  public static SortedMap<String, String> decidingFiles(Repository repository)
      throws JobFailure, IOException, InterruptedException {
    return repository.files(CachePaths.DECIDING);
  }

  public static String keyOf(
      Assignment assignment, Settings settings, SortedMap<String, String> deciding) {
    List<Object> inputs =
        List.of(
            settings.getDirectory(),
            settings.getSetup(),
            settings.getServicesList().stream()
                .map(service -> List.of(service.getDirectory(), service.getSetup()))
                .toList(),
            new TreeMap<>(assignment.getVariablesMap()),
            new TreeMap<>(settings.getEnvMap()),
            new TreeMap<>(
                Maps.filterKeys(
                    assignment.getSecretsMap(), SELECTS_PACKAGES.asMatchPredicate()::test)),
            assignment.getRegistries().getNpm().getUrl(),
            assignment.getRegistries().getPypi().getUrl(),
            assignment.getRegistries().getMaven().getUrl(),
            assignment.getRegistries().getGo().getUrl(),
            deciding);
    return Hashing.sha256().hashString(Json.compact(Map.of("inputs", inputs)), UTF_8).toString();
  }

  /** On a shared machine the runtime is whichever Node.js is on PATH today. */
  private String platform() throws IOException {
    Optional<Path> node =
        assignment.getRuntime().isEmpty()
            ? Programs.find("node", sandbox.environment())
            : Optional.empty();
    return System.getProperty("os.arch")
        + " "
        + (node.isPresent()
            ? node.get().toRealPath() + " " + Files.getLastModifiedTime(node.get())
            : assignment.getRuntime());
  }

  private boolean isUsed() {
    return assignment.getCache() && !setup.isBlank();
  }

  public void ask(Journal journal, Checkout checkout, boolean withheld) {
    if (isUsed()) {
      CacheQuery asked =
          query
              .setBranch(checkout.branch())
              .setWithheld(withheld)
              .setMergeBase(assignment.hasBase())
              .build();
      entry =
          staging.ask(
              offered ->
                  wanted(
                      offered.getKey().equals(asked.getKey()),
                      CacheStaging.has(offered, INSTALLED)),
              () -> journal.ask(asked));
      upToDate = entry.filter(found -> found.getKey().equals(asked.getKey())).isPresent();
    }
  }

  /**
   * Installed packages are wanted only for an exact match: another lock file's could include one
   * that is no longer declared. They are of no use to npm ci, which deletes them.
   */
  private List<CachePart> wanted(boolean exact, boolean hasTree) {
    if (exact && hasTree && settings.getCache().getSkipSetup()) {
      return List.of(INSTALLED, BUILDS);
    }
    return exact && !setup.contains("npm ci")
        ? List.of(INSTALLED, BUILDS, DOWNLOADS)
        : List.of(BUILDS, DOWNLOADS);
  }

  /** Returns true if setup need not run. To be called while the git server can still be reached. */
  public boolean restore(Checkout checkout, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    boolean complete = unpack(log);
    query.setDefaultBranch(
        (!isUsed() || upToDate) ? checkout.branch().equals("HEAD") : checkout.isOnDefaultBranch());
    return complete;
  }

  private boolean unpack(PhaseLog log) throws IOException, InterruptedException {
    long start = System.nanoTime();
    try {
      if (entry.isEmpty()) {
        if (isUsed()) {
          log.note("There is no dependency cache for this yet.");
        }
        return false;
      }
      Map<CachePart, Path> unpacked = new EnumMap<>(CachePart.class);
      for (CachePart part : wanted(upToDate, CacheStaging.has(entry.get(), INSTALLED))) {
        if (CacheStaging.has(entry.get(), part)) {
          unpacked.put(part, staging.await(entry.get(), part, start));
        }
      }
      for (var part : unpacked.entrySet()) {
        for (String location : paths.of(part.getKey())) {
          if (paths.moveIn(part.getValue(), location)) {
            restored.add(paths.workspace().resolve(location));
          }
        }
      }
      String which = (upToDate ? "exact" : "nearest") + " dependency cache";
      String parts = unpacked.keySet().stream().map(Labels::of).collect(Collectors.joining(", "));
      log.note("Restored the " + which + " (" + entry.get().getOwner() + "): " + parts + ".");
      return unpacked.containsKey(INSTALLED)
          && settings.getCache().getSkipSetup()
          && !restored.isEmpty();
    } catch (IOException e) {
      upToDate = false;
      log.note(
          "The dependency cache is not used, because "
              + e.getMessage()
              + ". This is a clean install.");
      return false;
    } finally {
      staging.close();
    }
  }

  /**
   * After setup or start has failed: removes what the cache restored, and runs setup again. Throws
   * the failure if the cache cannot be its cause.
   */
  public void reinstallOrThrow(JobFailure failure, Application application, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    if (restored.isEmpty()
        || failure.failureClass() == FailureClass.FAILURE_CLASS_PORT_IN_USE
        || !application.canRun()) {
      throw failure;
    }
    application.reset(restored);
    log.note(
        failure.getMessage()
            + " In case the dependency cache is the cause, this is tried again with a clean install.");
    restored.clear();
    upToDate = false;
    application.setUp(log);
  }

  /** Empty if there is nothing new to save. */
  public Optional<CacheClaim> claim() {
    if (!isUsed() || upToDate) {
      return Optional.empty();
    }
    List<CachePart> parts =
        Stream.of(INSTALLED, BUILDS, DOWNLOADS)
            .filter(part -> !paths.existing(part).isEmpty() && maySave(part))
            .toList();
    return Optional.of(
            CacheClaim.newBuilder()
                .setQuery(query)
                .addAllParts(parts)
                .addAllWanted(wanted(true, parts.contains(INSTALLED)))
                .build())
        .filter(_ -> !parts.isEmpty());
  }

  private boolean maySave(CachePart part) {
    return switch (part) {
      // A virtual environment knows its own path, which only a pod keeps from job to job.
      case CACHE_PART_INSTALLED ->
          sandbox.kind() == SandboxKind.POD
              || paths.existing(part).stream().noneMatch(location -> location.endsWith(".venv"));
      // A compiler may have put a variable in, in a form that no search would find.
      case CACHE_PART_BUILDS ->
          assignment.getSecretsCount() + assignment.getSecretFilesCount() == 0
              && (AssignedSecrets.ofApplication(assignment).stream().allMatch(String::isEmpty)
                  || !paths.buildsHoldVariables());
      case CACHE_PART_DOWNLOADS, CACHE_PART_UNSPECIFIED, UNRECOGNIZED -> true;
    };
  }

  public void save(SaveCacheRequest request, ServerStream<SaveCacheResponse> stream)
      throws IOException, InterruptedException {
    saver.save(paths, request, stream);
  }
}
