package dev.postern.agent.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.postern.agent.app.Application;
import dev.postern.agent.app.SetupSplit;
import dev.postern.agent.checkout.Checkout;
import dev.postern.agent.checkout.Repository;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.document.Json;
import dev.postern.document.Labels;
import dev.postern.proto.CacheReason;
import dev.postern.proto.CacheResult;
import dev.postern.proto.CacheUse;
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
import dev.postern.support.job.JobFailure;
import dev.postern.support.storage.Digests;
import dev.postern.support.stream.ServerStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
  private final SetupSplit split;
  private final CacheQuery.Builder query = CacheQuery.newBuilder();
  private final List<Path> restored = new ArrayList<>();
  private Optional<CacheEntry> entry = Optional.empty();
  private boolean exact;
  private boolean selfContained;
  private ToolCaches installed;

  /** Why the install runs. Empty if it is skipped. */
  private Optional<CacheReason> reason = Optional.of(CacheReason.CACHE_REASON_OFF);

  public DependencyCache(
      SandboxContext sandbox,
      Assignment assignment,
      Settings settings,
      SetupSplit split,
      Repository repository,
      CacheStaging staging,
      CacheSaver saver)
      throws JobFailure, IOException, InterruptedException {
    this.sandbox = sandbox;
    this.assignment = assignment;
    this.settings = settings;
    this.split = split;
    this.staging = staging;
    this.saver = saver;
    SortedMap<String, String> deciding = decidingFiles(repository);
    paths = CachePaths.of(sandbox.layout().workspace(), deciding.keySet());
    installed = new ToolCaches(paths, Set.of());
    setup =
        settings.getSetup()
            + settings.getServicesList().stream()
                .map(Service::getSetup)
                .collect(Collectors.joining());
    query
        .setKey(Digests.of(keyOf(assignment, settings, deciding) + split.inputs()))
        .setPlatform(platform())
        .setPullRequest(repository.pullRequest());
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
            List.of(settings.getCache().hasSkipSetup(), settings.getCache().getSkipSetup()),
            settings.getServicesList().stream()
                .map(service ->
                    List.of(
                        service.getDirectory(),
                        service.getSetup(),
                        new TreeMap<>(service.getEnvMap())))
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

  /** On a shared machine the runtime is whichever programs are on PATH today. */
  private String platform() throws IOException {
    List<String> parts = new ArrayList<>(List.of(System.getProperty("os.arch")));
    if (!assignment.getRuntime().isEmpty()) {
      parts.add(assignment.getRuntime());
    } else {
      for (String name : List.of("node", "python3")) {
        Optional<Path> program = Programs.find(name, sandbox.environment());
        if (program.isPresent()) {
          parts.add(program.get().toRealPath() + " " + Files.getLastModifiedTime(program.get()));
        }
      }
    }
    return String.join(" ", parts);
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
      entry = staging.ask(this::wanted, () -> journal.ask(asked));
      exact = entry.filter(this::isExact).isPresent();
      reason =
          entry.isEmpty()
              ? Optional.of(CacheReason.CACHE_REASON_NONE_SAVED)
              : reasonToInstall(entry.get());
    }
  }

  private boolean isExact(CacheEntry offered) {
    return offered.getKey().equals(query.getKey());
  }

  private Optional<CacheReason> reasonToInstall(CacheEntry offered) {
    boolean skipsAll = settings.getCache().getSkipSetup();
    if (!isExact(offered)) {
      return Optional.of(CacheReason.CACHE_REASON_CHANGED);
    } else if (!skipsAll && split instanceof SetupSplit.Whole whole) {
      return Optional.of(whole.reason());
    }
    return CacheStaging.has(offered, INSTALLED) && (skipsAll || offered.getSelfContained())
        ? Optional.empty()
        : Optional.of(CacheReason.CACHE_REASON_OTHER_FILES);
  }

  /**
   * An install that runs starts from nothing. On top of earlier packages it would keep one that is
   * no longer declared or whose files have changed, and would leave out the scripts.
   */
  private List<CachePart> wanted(CacheEntry offered) {
    return reasonToInstall(offered).isEmpty()
        ? List.of(INSTALLED, BUILDS)
        : List.of(BUILDS, DOWNLOADS);
  }

  /** To be called while the git server can still be reached. */
  public void restore(Checkout checkout, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    try {
      if (entry.isPresent()) {
        unpack(entry.get(), log);
      } else if (isUsed()) {
        log.note("There is no dependency cache for this yet.");
      }
    } catch (IOException e) {
      giveUp(CacheReason.CACHE_REASON_UNUSABLE);
      log.note(
          "The dependency cache is not used, because "
              + e.getMessage()
              + ". This is a clean install.");
    } finally {
      staging.close();
    }
    query.setDefaultBranch(
        isWorthSaving() ? checkout.isOnDefaultBranch() : checkout.branch().equals("HEAD"));
  }

  private void unpack(CacheEntry from, PhaseLog log) throws IOException, InterruptedException {
    long start = System.nanoTime();
    Map<CachePart, Path> unpacked = new EnumMap<>(CachePart.class);
    for (CachePart part : wanted(from)) {
      if (CacheStaging.has(from, part)) {
        unpacked.put(part, staging.await(from, part, start));
      }
    }
    for (var part : unpacked.entrySet()) {
      for (String location : paths.of(part.getKey())) {
        if (paths.moveIn(part.getValue(), location)) {
          restored.add(paths.workspace().resolve(location));
        } else if (part.getKey() == INSTALLED
            && CachePaths.isPlainDirectory(part.getValue(), location)) {
          // The commit has files of its own there.
          reason = reason.or(() -> Optional.of(CacheReason.CACHE_REASON_OTHER_FILES));
        }
      }
    }
    selfContained = from.getSelfContained();
    String which = (exact ? "exact" : "nearest") + " dependency cache";
    String parts = unpacked.keySet().stream().map(Labels::of).collect(Collectors.joining(", "));
    log.note(
        "Restored the "
            + which
            + " ("
            + from.getOwner()
            + "): "
            + (parts.isEmpty() ? "it has nothing for this job" : parts)
            + ".");
  }

  private void giveUp(CacheReason why) {
    entry = Optional.empty();
    exact = false;
    reason = Optional.of(why);
  }

  /** Runs as much of setup as the cache has left to do. */
  public void setUp(Application application, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    boolean skipsAll = settings.getCache().getSkipSetup();
    if (reason.isEmpty() && skipsAll) {
      log.note("Setup is skipped, as cache.skipSetup asks.");
      noteInstalled();
    } else if (isUsed() && !skipsAll && split instanceof SetupSplit.Separate parts) {
      if (reason.isEmpty()) {
        log.note("The install is skipped, because the cache holds all that it would install.");
      } else {
        Optional<WorkspaceFiles> before = WorkspaceFiles.of(paths);
        application.setUp(parts.installs(), log);
        selfContained = before.isPresent() && before.equals(WorkspaceFiles.of(paths));
      }
      noteInstalled();
      application.setUp(parts.builds(), log);
    } else {
      setUpWhole(application, log);
    }
  }

  private void setUpWhole(Application application, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    selfContained = false;
    application.setUp(log);
    noteInstalled();
  }

  /** Only saving needs this, so most jobs are spared the listing. */
  private void noteInstalled() throws IOException {
    if (isWorthSaving()) {
      installed = ToolCaches.now(paths);
    }
  }

  /**
   * pnpm and a virtual environment hold the workspace's path. The latter also holds that of its
   * Python, which uv may have fetched.
   */
  private boolean canMove() {
    return paths.existing(INSTALLED).stream().anyMatch(location -> location.endsWith(".venv"))
        ? sandbox.hasFixedPaths() && !paths.hasFetchedPython()
        : sandbox.hasFixedPaths() || !setup.contains("pnpm");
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
    giveUp(CacheReason.CACHE_REASON_RETRIED);
    // Whatever the cache lacked, the next job must not rely on it in place of the install.
    setUpWhole(application, log);
  }

  /** Empty if there is nothing to install. */
  public Optional<CacheUse> use() {
    CacheUse.Builder use =
        CacheUse.newBuilder()
            .setResult(
                exact
                    ? CacheResult.CACHE_RESULT_HIT
                    : entry.isPresent()
                        ? CacheResult.CACHE_RESULT_PARTIAL
                        : CacheResult.CACHE_RESULT_MISS);
    reason.ifPresent(use::setReason);
    return Optional.of(use.build()).filter(_ -> !setup.isBlank());
  }

  private boolean isWorthSaving() {
    return isUsed() && (!exact || entry.orElseThrow().getSetupOnly());
  }

  /** Empty if there is nothing new to save. */
  public Optional<CacheClaim> claim(boolean started) {
    List<CachePart> parts =
        Stream.of(INSTALLED, BUILDS, DOWNLOADS)
            .filter(part -> isWorthSaving() && !paths.existing(part).isEmpty() && maySave(part))
            .toList();
    CacheEntry.Builder saved =
        CacheEntry.newBuilder().setKey(query.getKey()).setSelfContained(selfContained);
    parts.forEach(part -> saved.addPartsBuilder().setPart(part));
    return Optional.of(
            CacheClaim.newBuilder()
                .setQuery(query)
                .addAllParts(parts)
                .addAllWanted(wanted(saved.build()))
                .setSelfContained(selfContained)
                .setSetupOnly(!started)
                .build())
        .filter(_ -> !parts.isEmpty());
  }

  private boolean maySave(CachePart part) {
    return switch (part) {
      case CACHE_PART_INSTALLED ->
          (selfContained || settings.getCache().getSkipSetup()) && canMove();
      // A compiler may have put a variable in, in a form that no search would find.
      case CACHE_PART_BUILDS ->
          assignment.getSecretsCount() + assignment.getSecretFilesCount() == 0;
      case CACHE_PART_DOWNLOADS, CACHE_PART_UNSPECIFIED, UNRECOGNIZED -> true;
    };
  }

  public void save(SaveCacheRequest request, ServerStream<SaveCacheResponse> stream)
      throws IOException, InterruptedException {
    saver.save(installed, request, stream);
  }
}
