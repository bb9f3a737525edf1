package dev.postern.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.net.HttpHeaders;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.egress.Grant;
import dev.postern.proto.egress.PackageGrant;
import dev.postern.support.ErrorText;
import dev.postern.support.Version;
import dev.postern.support.network.HostRule;
import dev.postern.support.network.HttpUrl;
import dev.postern.support.pki.Pem;
import dev.postern.support.pki.Tls;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.net.ssl.SSLException;

/** Reads URLs under a grant's rules, over connections that it keeps for the next read. */
final class RegistryClient {
  static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

  /** A mirror may fetch a whole file before it sends the first byte. */
  static final Duration SILENCE_LIMIT = Duration.ofMinutes(2);

  private static final int MAX_REDIRECTS = 5;
  private static final int MAX_IDLE = 128;
  private static final Duration IDLE_LIFETIME = Duration.ofSeconds(30);

  /** An answer whose body is still to be read. It must be closed. */
  final class Answer extends InputStream {
    private final Link link;
    private final HttpResponse head;
    private final HttpUrl url;
    private boolean closed;

    private Answer(Link link, HttpResponse head, HttpUrl url) {
      this.link = link;
      this.head = head;
      this.url = url;
    }

    int status() {
      return head.status().code();
    }

    Optional<String> header(String name) {
      return Optional.ofNullable(head.headers().get(name));
    }

    /** For a failure to read the body. */
    Refusal broken(IOException cause) {
      return unreachable(cause, url);
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      return length == 0 ? 0 : link.connection().read(into, offset, length, SILENCE_LIMIT);
    }

    @Override
    public void close() {
      if (!closed) {
        closed = true;
        release(link);
      }
    }
  }

  /**
   * What to read.
   *
   * @param authorization the header for each URL on the way
   * @param limit for the wait for the head of each answer
   */
  record Read(
      HttpUrl url,
      Map<String, String> headers,
      Function<HttpUrl, Optional<String>> authorization,
      boolean followsRedirects,
      Duration limit) {}

  private record Identity(
      List<String> authorities, Optional<PackageGrant.Certificate> certificate) {
    @Override
    public String toString() {
      return "Identity";
    }
  }

  /** A connection serves only grants under whose rules it would have been made the same way. */
  private record Destination(Grant rules, Identity identity, String origin) {}

  private record Link(Destination destination, RegistryConnection connection) {}

  private final EventLoopGroup loops;
  private final Router router;
  private final String machineRoots;
  private final Cache<Identity, SslContext> contexts =
      CacheBuilder.newBuilder().maximumSize(100).build();

  @GuardedBy("this")
  private final SequencedMap<Link, Future<?>> idleUntil = new LinkedHashMap<>();

  /** {@code machineRoots} is PEM text, to trust beside Java's own roots. */
  RegistryClient(EventLoopGroup loops, Router router, String machineRoots) {
    this.loops = loops;
    this.router = router;
    this.machineRoots = machineRoots;
  }

  Answer get(PackageGrant grant, Read read) throws Refusal, InterruptedException {
    HttpUrl url = read.url();
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      Answer answer = getOne(grant, read, url);
      Optional<HttpUrl> next = answer.header(HttpHeaders.LOCATION).flatMap(url::resolve);
      if (!read.followsRedirects() || !REDIRECTS.contains(answer.status()) || next.isEmpty()) {
        return answer;
      }
      answer.close();
      if (url.secure() && !next.get().secure()) {
        throw new Refusal(Refusal.Kind.BLOCKED, "redirects from HTTPS to HTTP").at(url.server());
      }
      url = next.get();
    }
    throw new Refusal(Refusal.Kind.BLOCKED, "redirects more than " + MAX_REDIRECTS + " times")
        .at(read.url().server());
  }

  private Answer getOne(PackageGrant grant, Read read, HttpUrl url)
      throws Refusal, InterruptedException {
    Map<String, String> headers = new HashMap<>(read.headers());
    headers.put(HttpHeaders.USER_AGENT, "Postern/" + Version.RELEASE);
    read.authorization()
        .apply(url)
        .ifPresent(login -> headers.put(HttpHeaders.AUTHORIZATION, login));
    var destination =
        new Destination(
            grant.getEgress().toBuilder().clearSandbox().clearExpiresAt().build(),
            new Identity(
                grant.getAuthoritiesList(),
                grant.getCertificatesList().stream()
                    .filter(each -> HostRule.anyMatches(each.getHostsList(), url.server()))
                    .findFirst()),
            url.origin());
    for (Optional<Link> kept = take(destination); ; kept = Optional.empty()) {
      Link link = kept.isPresent() ? kept.get() : new Link(destination, connect(destination, url));
      try {
        return new Answer(link, link.connection().get(url, headers, read.limit()), url);
      } catch (IOException e) {
        link.connection().close();
        // A server may close a kept connection just as a request is sent on it.
        if (kept.isEmpty() || e instanceof SocketTimeoutException) {
          throw unreachable(e, url);
        }
      } catch (IllegalArgumentException _) {
        link.connection().close();
        throw new Refusal(Refusal.Kind.MALFORMED, "was asked for with a header that HTTP forbids");
      }
    }
  }

  private static Refusal unreachable(IOException cause, HttpUrl url) {
    return new Refusal(Refusal.Kind.UNREACHABLE, ErrorText.of(cause)).at(url.server());
  }

  private RegistryConnection connect(Destination destination, HttpUrl url)
      throws Refusal, InterruptedException {
    try {
      var target = new Target(url.server(), Optional.of(url.target()).filter(_ -> !url.secure()));
      Router.Route route = router.route(target, destination.rules());
      Optional<SslContext> tls =
          url.secure()
              ? Optional.of(contexts.asMap().computeIfAbsent(destination.identity(), this::context))
              : Optional.empty();
      return new RegistryConnection(
          OutboundConnector.connect(route, target, loops.next()), route, url, tls);
    } catch (Refusal e) {
      throw e.at(url.server());
    } catch (InvalidInputException e) {
      throw new Refusal(Refusal.Kind.UNREACHABLE, "cannot be reached: " + e.getMessage())
          .at(url.server());
    }
  }

  private SslContext context(Identity identity) {
    List<X509Certificate> trusted = new ArrayList<>(Tls.defaultRoots());
    String added = machineRoots + String.join("", identity.authorities());
    if (!added.isBlank()) {
      trusted.addAll(Pem.certificates("the trusted CAs", added.getBytes(ISO_8859_1)));
    }
    SslContextBuilder context =
        SslContextBuilder.forClient()
            .trustManager(Tls.trusting(trusted))
            .endpointIdentificationAlgorithm("HTTPS");
    identity
        .certificate()
        .ifPresent(own ->
            context.keyManager(
                Pem.privateKey("a client key", own.getKey()),
                Pem.certificates("a client certificate", own.getChain().getBytes(UTF_8))));
    try {
      return context.build();
    } catch (SSLException e) {
      throw new IllegalStateException(e);
    }
  }

  private synchronized Optional<Link> take(Destination destination) {
    Optional<Link> found =
        idleUntil.sequencedKeySet().reversed().stream()
            .filter(each -> each.connection().isIdle() && each.destination().equals(destination))
            .findFirst();
    found.map(idleUntil::remove).ifPresent(timer -> timer.cancel(false));
    return found;
  }

  private synchronized void release(Link link) {
    if (idleUntil.size() >= MAX_IDLE || !link.connection().finish() || loops.isShuttingDown()) {
      link.connection().close();
    } else {
      idleUntil.put(
          link,
          loops.schedule(() -> expire(link), IDLE_LIFETIME.toMillis(), TimeUnit.MILLISECONDS));
    }
  }

  private synchronized void expire(Link link) {
    if (idleUntil.remove(link) != null) {
      link.connection().close();
    }
  }
}
