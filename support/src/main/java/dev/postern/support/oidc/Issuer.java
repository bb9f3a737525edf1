package dev.postern.support.oidc;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.http.HTTPResponse;
import com.nimbusds.oauth2.sdk.util.JSONObjectUtils;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import dev.postern.support.Addresses;
import dev.postern.support.ErrorText;
import dev.postern.support.Statuses;
import dev.postern.support.network.HttpClientFactory;
import dev.postern.support.network.ProxyChooser;
import io.grpc.StatusRuntimeException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.cert.X509Certificate;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import net.minidev.json.JSONObject;

/** An OpenID provider's endpoints and keys. A provider that cannot be used is UNAVAILABLE. */
public final class Issuer {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int MAX_ANSWER_BYTES = 1 << 20;

  /** Also the longest that a key counts after its provider has withdrawn it. */
  private static final Duration KEPT = Duration.ofMinutes(1);

  /**
   * Anyone can send a token with an unknown key, and must not make this server flood the provider.
   */
  private static final Duration BETWEEN_READS = Duration.ofSeconds(2);

  /** What the provider publishes. */
  record Published(JSONObject metadata, JWKSet keys) {}

  private final String url;
  private final Supplier<List<X509Certificate>> authorities;
  private final ProxyChooser proxies;
  private final InstantSource clock;
  private final ReentrantLock reading = new ReentrantLock();
  private volatile Reading last = new Reading(Instant.EPOCH, Optional.empty(), "");

  private record Reading(Instant at, Optional<Published> published, String problem) {}

  public Issuer(
      String url,
      Supplier<List<X509Certificate>> authorities,
      ProxyChooser proxies,
      InstantSource clock) {
    this.url = url;
    this.authorities = authorities;
    this.proxies = proxies;
    this.clock = clock;
  }

  /** Keeps the text as it is, since tokens must repeat it exactly. */
  public static String checkedUrl(String text) {
    if (!isSecure(Addresses.parseUrl(text))) {
      throw new InvalidInputException("must be an https URL");
    }
    return text;
  }

  /** Plain HTTP is safe only where it does not leave the machine. */
  public static boolean isSecure(URI url) {
    return "https".equals(url.getScheme())
        || ("http".equals(url.getScheme())
            && Set.of("localhost", "127.0.0.1", "[::1]").contains(String.valueOf(url.getHost())));
  }

  String url() {
    return url;
  }

  Published published() {
    return publishedWithin(KEPT);
  }

  /** For when what is known does not do, as after a rotation of keys. */
  Published publishedAnew() {
    return publishedWithin(BETWEEN_READS);
  }

  private Published publishedWithin(Duration age) {
    if (!isRecent(last, age)) {
      reading.lock();
      try {
        last = isRecent(last, age) ? last : read();
      } finally {
        reading.unlock();
      }
    }
    Reading now = last;
    return now.published().orElseThrow(() -> Statuses.unavailable(now.problem()));
  }

  private boolean isRecent(Reading known, Duration age) {
    return Duration.between(known.at(), clock.instant())
            .abs()
            .compareTo(known.published().isPresent() ? age : BETWEEN_READS)
        < 0;
  }

  private Reading read() {
    try {
      JSONObject metadata =
          JSONObjectUtils.parse(
              get(URI.create(url.replaceFirst("/$", "") + "/.well-known/openid-configuration")));
      if (!url.equals(metadata.get("issuer"))) {
        throw unusable(
            "it calls itself "
                + TokenVerifier.quoted(metadata.get("issuer"))
                + ", so set issuer to exactly that");
      }
      Published published =
          new Published(metadata, JWKSet.parse(get(endpoint(metadata, "jwks_uri"))));
      return new Reading(clock.instant(), Optional.of(published), "");
    } catch (com.nimbusds.oauth2.sdk.ParseException | ParseException _) {
      return failed(unusable("what it publishes is not OpenID Connect's JSON"));
    } catch (StatusRuntimeException e) {
      return failed(e);
    }
  }

  private Reading failed(StatusRuntimeException cause) {
    return new Reading(
        clock.instant(), Optional.empty(), String.valueOf(cause.getStatus().getDescription()));
  }

  URI endpoint(JSONObject metadata, String name) {
    try {
      URI endpoint = JSONObjectUtils.getURI(metadata, name);
      if (isSecure(endpoint)) {
        return endpoint;
      }
    } catch (com.nimbusds.oauth2.sdk.ParseException _) {
      // Falls through to the one message that says what is wanted.
    }
    throw unusable("it publishes no https URL as " + name);
  }

  private String get(URI address) {
    HTTPResponse answer = send(new HTTPRequest(HTTPRequest.Method.GET, address));
    if (!answer.indicatesSuccess()) {
      throw unusable("it answered " + answer.getStatusCode() + " for " + address);
    }
    return requireNonNullElse(answer.getBody(), "");
  }

  /**
   * Sends the library's request with Postern's own client, which knows the company's proxy and CAs.
   */
  HTTPResponse send(HTTPRequest request) {
    HttpClientFactory http = proxies.clientsFor(request.getURI());
    HttpRequest.Builder call = http.request(request.getURI()).header("Accept", "application/json");
    request
        .getHeaderMap()
        .forEach((name, values) -> values.forEach(value -> call.header(name, value)));
    if (request.getMethod() == HTTPRequest.Method.POST) {
      call.POST(HttpRequest.BodyPublishers.ofString(request.getBody()));
    }
    HttpClient client = http.client(TIMEOUT, trusted());
    try {
      var answer =
          client
              .sendAsync(
                  call.build(),
                  HttpResponse.BodyHandlers.limiting(
                      HttpResponse.BodyHandlers.ofString(), MAX_ANSWER_BYTES))
              .get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
      HTTPResponse response = new HTTPResponse(answer.statusCode());
      answer
          .headers()
          .firstValue("Content-Type")
          .ifPresent(type -> response.setHeader("Content-Type", type));
      response.setBody(answer.body());
      return response;
    } catch (TimeoutException _) {
      throw unusable("it did not answer within " + Times.format(TIMEOUT));
    } catch (ExecutionException e) {
      throw unusable(
          e.getCause() instanceof ConnectException
              ? "no connection could be made to it"
              : ErrorText.of(e));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw unusable("this server is stopping");
    } finally {
      client.shutdownNow();
    }
  }

  private List<X509Certificate> trusted() {
    try {
      return authorities.get();
    } catch (InvalidInputException e) {
      throw unusable(e.getMessage());
    }
  }

  StatusRuntimeException unusable(String reason) {
    return Statuses.unavailable("the identity provider " + url + " cannot be used: " + reason);
  }
}
