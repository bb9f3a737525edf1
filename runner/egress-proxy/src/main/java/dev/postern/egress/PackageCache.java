package dev.postern.egress;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.net.HttpHeaders;
import dev.postern.egress.PackageDownload.OnMismatch;
import dev.postern.egress.PackageStore.Entry;
import dev.postern.egress.StatedDigest.Listed;
import dev.postern.proto.egress.Ecosystem;
import dev.postern.proto.egress.PackageGrant;
import dev.postern.proto.egress.PackageRequest;
import dev.postern.support.network.HttpUrl;
import dev.postern.support.network.PackageGrants;
import dev.postern.support.network.PackageUrl;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Answers each request from the store or from the registry. Any thread may call it. */
final class PackageCache {
  /** After this a release's file is fetched again, so that one which was withdrawn goes. */
  static final Duration FILE_LIFETIME = Duration.ofDays(7);

  /** Shorter than pip's own limit, so that a tool is still there for the stored answer. */
  private static final Duration WAIT_LIMIT = Duration.ofSeconds(10);

  /** How long a registry that did not answer is not asked for what is stored. */
  static final Duration OUTAGE_MEMORY = Duration.ofSeconds(15);

  /** A tool that asks only for the head of a larger file does not wait for it to be stored. */
  private static final long MAX_BYTES_FOR_HEAD = 8 << 20;

  /** How a request was answered. */
  enum Result {
    HIT,
    JOINED,
    REVALIDATED,
    STALE,
    FETCHED,
    PASSED
  }

  private record Outage(Instant until, Refusal cause) {}

  private record Request(
      PackageSource source,
      PackageUrl wanted,
      Map<String, String> headers,
      String key,
      PackageReply reply) {
    String registry() {
      return source.grant().getProfile() + " " + source.url().origin();
    }
  }

  private final PackageStore store;
  private final RegistryClient client;
  private final InstantSource clock;

  /** Each ends with true if the store then has what the registry has. */
  private final Map<String, CompletableFuture<Boolean>> underWay = new ConcurrentHashMap<>();

  private final Cache<String, Outage> outages = CacheBuilder.newBuilder().maximumSize(1000).build();

  PackageCache(PackageStore store, RegistryClient client, InstantSource clock) {
    this.store = store;
    this.client = client;
    this.clock = clock;
  }

  Result answer(PackageGrant grant, PackageRequest asked, PackageReply reply)
      throws Refusal, IOException, InterruptedException {
    HttpUrl url =
        HttpUrl.parse(asked.getUrl())
            .filter(parsed ->
                grant.getRegistriesList().stream()
                    .anyMatch(registry -> registry.getOrigin().equals(parsed.origin())))
            .orElseThrow(() -> new Refusal(Refusal.Kind.BLOCKED, "Not at a registry"));
    var source =
        new PackageSource(
            client,
            grant,
            url,
            PackageGrants.openAuthorization(asked.getAuthorization(), grant.getKey()));
    Optional<PackageUrl> wanted = PackageUrl.of(grant.getRegistriesList(), url);
    Map<String, String> headers = new HashMap<>(Map.of(HttpHeaders.ACCEPT, "*/*"));
    // A file is the same for every tool.
    if (wanted.filter(PackageUrl::immutable).isEmpty()) {
      if (!asked.getAccept().isEmpty()) {
        headers.put(HttpHeaders.ACCEPT, asked.getAccept());
      }
      if (asked.getGzip()) {
        headers.put(HttpHeaders.ACCEPT_ENCODING, "gzip");
      }
    }
    if (wanted.isPresent()) {
      return answer(new Request(source, wanted.get(), headers, source.key(headers), reply), true);
    }
    requireOnline(grant);
    try (var answer = source.get(headers, Optional.empty(), false, RegistryClient.SILENCE_LIMIT)) {
      new PackageDownload(answer, reply).pass();
      return Result.PASSED;
    }
  }

  private static void requireOnline(PackageGrant grant) throws Refusal {
    if (grant.getOffline()) {
      throw new Refusal(Refusal.Kind.MISSING, "Not stored, and the job is offline");
    }
  }

  private Result answer(Request request, boolean mayWait)
      throws Refusal, IOException, InterruptedException {
    var own = new CompletableFuture<Boolean>();
    Optional<Entry> stored = store.find(request.key());
    try {
      if (stored.isPresent() && isEnough(request, stored.get())) {
        return send(request, stored.get(), Result.HIT, "");
      }
      requireOnline(request.source().grant());
      Outage outage = outages.getIfPresent(request.registry());
      if (stored.isPresent() && outage != null && clock.instant().isBefore(outage.until())) {
        return send(request, stored.get(), Result.STALE, outage.cause().reason());
      }
      CompletableFuture<Boolean> other = underWay.putIfAbsent(request.key(), own);
      if (other != null && mayWait) {
        return join(request, other);
      }
      // Whoever asks after this answer has ended must hear what the registry says by then.
      request.reply().beforeEnd(() -> underWay.remove(request.key(), own));
      Result result = fetch(request, stored);
      own.complete(result == Result.FETCHED || result == Result.REVALIDATED);
      return result;
    } finally {
      underWay.remove(request.key(), own);
      own.complete(false);
      if (stored.isPresent()) {
        stored.get().close();
      }
    }
  }

  private boolean isEnough(Request request, Entry stored) {
    return request.source().grant().getOffline()
        || (request.wanted().immutable()
            && clock.instant().isBefore(stored.fetchedAt().plus(FILE_LIFETIME)));
  }

  /** The wait has a limit, since the other request goes only as fast as its own tool reads. */
  private Result join(Request request, CompletableFuture<Boolean> other)
      throws Refusal, IOException, InterruptedException {
    boolean current =
        other.copy().completeOnTimeout(false, WAIT_LIMIT.toMillis(), TimeUnit.MILLISECONDS).join();
    Optional<Entry> stored = current ? store.find(request.key()) : Optional.empty();
    if (stored.isEmpty()) {
      return answer(request, false);
    }
    try (Entry entry = stored.get()) {
      return send(request, entry, Result.JOINED, "");
    }
  }

  private static Result send(Request request, Entry entry, Result result, String stale)
      throws IOException {
    request.reply().send(entry.response().toBuilder().setStale(stale).build(), entry.body());
    return result;
  }

  private Result fetch(Request request, Optional<Entry> stored)
      throws Refusal, IOException, InterruptedException {
    try {
      return request.wanted().immutable()
          ? fetchFile(request, stored)
          : fetchMetadata(request, stored);
    } catch (Refusal e) {
      boolean down = e.kind() == Refusal.Kind.UNREACHABLE || e.kind() == Refusal.Kind.UNRESOLVED;
      if (!down || stored.isEmpty() || request.reply().hasBegun()) {
        throw e;
      }
      outages.put(request.registry(), new Outage(clock.instant().plus(OUTAGE_MEMORY), e));
      return send(request, stored.get(), Result.STALE, e.reason());
    }
  }

  private Result fetchMetadata(Request request, Optional<Entry> stored)
      throws Refusal, IOException, InterruptedException {
    Map<String, String> headers = new HashMap<>(request.headers());
    // Not by the time of the last change, which has only whole seconds.
    stored
        .filter(entry -> entry.response().getStatus() == 200)
        .map(entry -> entry.response().getHeadersMap().get("etag"))
        .ifPresent(tag -> headers.put(HttpHeaders.IF_NONE_MATCH, tag));
    // A Python page's links are relative to where the page is, so the tool must learn that.
    boolean follow = request.wanted().registry().getEcosystem() != Ecosystem.ECOSYSTEM_PYPI;
    try (var answer = request.source().get(headers, Optional.empty(), follow, limit(stored))) {
      if (answer.status() == 304 && stored.isPresent()) {
        return send(request, stored.get(), Result.REVALIDATED, "");
      }
      return answer.status() == 200
              || (!follow && RegistryClient.REDIRECTS.contains(answer.status()))
          ? keep(request, answer, Optional.empty())
          : pass(request, answer, stored);
    }
  }

  private static Duration limit(Optional<Entry> stored) {
    return stored.isPresent() ? WAIT_LIMIT : RegistryClient.SILENCE_LIMIT;
  }

  private Result fetchFile(Request request, Optional<Entry> stored)
      throws Refusal, InterruptedException {
    PackageSource source = request.source();
    PackageUrl file = request.wanted();
    // A Maven repository usually sends the digest with the file, which saves asking for it.
    boolean asksFirst = file.registry().getEcosystem() != Ecosystem.ECOSYSTEM_MAVEN;
    Lookup lookup = asksFirst ? lookUp(request, stored) : new Lookup(Optional.empty(), true);
    Optional<PackageUrl> vouched = lookup.listed().filter(source::isAt).map(_ -> file);
    try (var answer = source.get(request.headers(), vouched, true, limit(stored))) {
      long length = new PackageDownload(answer, request.reply()).head().getLength();
      if (answer.status() != 200 || (!request.reply().wantsBody() && length > MAX_BYTES_FOR_HEAD)) {
        return pass(request, answer, stored);
      }
      Optional<StatedDigest> sent = StatedDigest.inHeaders(answer::header);
      if (!asksFirst && sent.isEmpty()) {
        lookup = lookUp(request, Optional.empty());
      }
      return lookup.answered()
          ? keep(request, answer, lookup.listed().flatMap(Listed::digest).or(() -> sent))
          : pass(request, answer, Optional.empty());
    }
  }

  /** A file is passed on unstored if the registry has not {@code answered} what its digest is. */
  private record Lookup(Optional<Listed> listed, boolean answered) {}

  private static Lookup lookUp(Request request, Optional<Entry> stored)
      throws Refusal, InterruptedException {
    try {
      return new Lookup(request.source().listing(request.wanted(), limit(stored)), true);
    } catch (Refusal e) {
      if (stored.isPresent()) {
        throw e;
      }
      return new Lookup(Optional.empty(), false);
    }
  }

  private Result keep(Request request, RegistryClient.Answer answer, Optional<StatedDigest> digest)
      throws Refusal {
    var download = new PackageDownload(answer, request.reply());
    Optional<PackageStore.Draft> draft = store.begin(request.key(), download.head().getLength());
    // Maven only warns of a wrong checksum, and old artifacts have them.
    boolean lenient = request.wanted().registry().getEcosystem() == Ecosystem.ECOSYSTEM_MAVEN;
    if (download.copy(draft, digest, lenient ? OnMismatch.PASS : OnMismatch.REFUSE)) {
      return Result.FETCHED;
    }
    // What is stored is known to be out of date.
    store.remove(request.key());
    return Result.PASSED;
  }

  private Result pass(Request request, RegistryClient.Answer answer, Optional<Entry> stored)
      throws Refusal {
    if (stored.isPresent() && PackageSource.isOutage(answer.status())) {
      throw request.source().outage(answer.status());
    }
    if (answer.status() == 404 || answer.status() == 410) {
      store.remove(request.key());
    }
    new PackageDownload(answer, request.reply()).pass();
    return Result.PASSED;
  }
}
