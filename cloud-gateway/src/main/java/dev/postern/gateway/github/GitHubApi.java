package dev.postern.gateway.github;

import com.google.common.base.Ascii;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.RSASSASigner;
import dev.postern.document.Json;
import dev.postern.support.ErrorText;
import dev.postern.support.Version;
import dev.postern.support.network.HttpClientFactory;
import dev.postern.support.network.ProxyChooser;
import java.io.Closeable;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls GitHub's REST API, as the App or as one of its installations. */
public final class GitHubApi implements Closeable {
  static final JsonMapper JSON = new JsonMapper();
  private static final Logger LOG = LoggerFactory.getLogger(GitHubApi.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(15);
  private static final int MAX_ANSWER_BYTES = 32 << 20;
  private static final int MAX_PAGES = 100;
  private static final Pattern NEXT = Pattern.compile("<([^>]+)>; *rel=\"next\"");

  /** A token lasts an hour, so each user of a reused one has at least half an hour. */
  private static final Duration REUSE = Duration.ofMinutes(30);

  /** One permission on one repository, which is OWNER/NAME. */
  record Grant(long installation, String repository, String permission, String level) {}

  private interface Get {
    HttpResponse<String> from(URI url) throws GitHubFailure, InterruptedException;
  }

  private record Issued(String token, Instant at) {
    @Override
    public String toString() {
      return "Issued[" + at + "]";
    }
  }

  private final GitHubConfig config;
  private final InstantSource clock;
  private final HttpClient client;
  private final HttpClientFactory http;
  private final Cache<Grant, Issued> issued = CacheBuilder.newBuilder().maximumSize(10_000).build();

  public GitHubApi(GitHubConfig config, InstantSource clock) {
    this.config = config;
    this.clock = clock;
    http = ProxyChooser.from(System.getenv()).clientsFor(config.api());
    client = http.client(TIMEOUT, config.authorities());
  }

  long installationOf(String repository) throws GitHubFailure, InterruptedException {
    return parse(send(appToken(), "GET", at("/repos/" + repository + "/installation"), Map.of()))
        .path("id")
        .asLong(0);
  }

  String newToken(Grant grant) throws GitHubFailure, InterruptedException {
    return parse(
            send(
                appToken(),
                "POST",
                at("/app/installations/" + grant.installation() + "/access_tokens"),
                Map.of(
                    "repositories",
                    List.of(grant.repository().replaceFirst(".*/", "")),
                    "permissions",
                    Map.of(grant.permission(), grant.level()))))
        .path("token")
        .asString("");
  }

  String recentToken(Grant grant) throws GitHubFailure, InterruptedException {
    Issued known = issued.getIfPresent(grant);
    if (known == null || known.at().plus(REUSE).isBefore(clock.instant())) {
      known = new Issued(newToken(grant), clock.instant());
      issued.put(grant, known);
    }
    return known.token();
  }

  /** {@code path} follows the repository's own. */
  JsonNode call(Grant grant, String method, String path, Map<String, ?> body)
      throws GitHubFailure, InterruptedException {
    return parse(send(grant, method, at("/repos/" + grant.repository() + path), body));
  }

  /** The items under {@code key} on every page. */
  List<JsonNode> list(Grant grant, String path, String key)
      throws GitHubFailure, InterruptedException {
    return pages(
        at("/repos/" + grant.repository() + path),
        url -> send(grant, "GET", url, Map.of()),
        "/" + key,
        _ -> true);
  }

  /** The attempts to deliver the App's events, newest first, up to the first that is not wanted. */
  List<JsonNode> deliveriesWhile(Predicate<JsonNode> wanted)
      throws GitHubFailure, InterruptedException {
    return pages(
        at("/app/hook/deliveries?per_page=100"),
        url -> send(appToken(), "GET", url, Map.of()),
        "",
        wanted);
  }

  void redeliver(long delivery) throws GitHubFailure, InterruptedException {
    var _ =
        send(appToken(), "POST", at("/app/hook/deliveries/" + delivery + "/attempts"), Map.of());
  }

  private List<JsonNode> pages(URI first, Get get, String pointer, Predicate<JsonNode> wanted)
      throws GitHubFailure, InterruptedException {
    List<JsonNode> items = new ArrayList<>();
    Optional<URI> next = Optional.of(first);
    for (int page = 0; next.isPresent(); page++) {
      if (page == MAX_PAGES) {
        LOG.warn("Only the first {} pages of {} were read", MAX_PAGES, first.getPath());
        break;
      }
      HttpResponse<String> answer = get.from(next.get());
      for (JsonNode item : parse(answer).at(pointer)) {
        if (!wanted.test(item)) {
          return items;
        }
        items.add(item);
      }
      // The token goes to no other host, whatever a link says.
      next =
          answer
              .headers()
              .firstValue("link")
              .flatMap(links -> NEXT.matcher(links).results().findFirst())
              .map(link -> link.group(1))
              .filter(link -> link.startsWith(config.api() + "/"))
              .map(URI::create);
    }
    return items;
  }

  private HttpResponse<String> send(Grant grant, String method, URI url, Map<String, ?> body)
      throws GitHubFailure, InterruptedException {
    try {
      return send(recentToken(grant), method, url, body);
    } catch (GitHubFailure e) {
      if (e.status == HttpURLConnection.HTTP_UNAUTHORIZED) {
        issued.invalidate(grant);
      }
      throw e;
    }
  }

  private HttpResponse<String> send(String token, String method, URI url, Map<String, ?> body)
      throws GitHubFailure, InterruptedException {
    HttpRequest.Builder request =
        http.request(url)
            .header("Authorization", "Bearer " + token)
            .header("Accept", "application/vnd.github+json")
            .header("X-GitHub-Api-Version", "2022-11-28")
            .header("User-Agent", "postern/" + Version.RELEASE);
    if (!method.equals("GET")) {
      request
          .header("Content-Type", "application/json")
          .method(method, HttpRequest.BodyPublishers.ofString(Json.compact(body)));
    }
    var call =
        client.sendAsync(
            request.build(),
            HttpResponse.BodyHandlers.limiting(
                HttpResponse.BodyHandlers.ofString(), MAX_ANSWER_BYTES));
    try {
      HttpResponse<String> answer = call.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
      if (answer.statusCode() / 100 == 2) {
        return answer;
      }
      String message =
          Ascii.truncate(
              parse(answer)
                  .path("message")
                  .asString("")
                  .replace(token, "")
                  .replaceAll("\\p{Cntrl}", " "),
              300,
              "…");
      throw new GitHubFailure(
          "GitHub answered "
              + answer.statusCode()
              + (message.isEmpty() ? "" : " (" + message + ")"),
          answer.statusCode(),
          GitHubFailure.pause(answer.statusCode(), answer.headers(), message, clock.instant()));
    } catch (ExecutionException | TimeoutException e) {
      throw new GitHubFailure(
          "GitHub could not be reached (" + ErrorText.of(e) + ")", 0, Duration.ZERO);
    } finally {
      call.cancel(true);
    }
  }

  private static JsonNode parse(HttpResponse<String> answer) {
    try {
      return JSON.readTree(answer.body());
    } catch (JacksonException _) {
      return JSON.missingNode();
    }
  }

  private URI at(String path) {
    return URI.create(config.api() + path);
  }

  /** Clocks differ, so the JWT starts a minute ago and ends before GitHub's ten-minute limit. */
  private String appToken() {
    long now = clock.instant().getEpochSecond();
    JWSObject token =
        new JWSObject(
            new JWSHeader.Builder(JWSAlgorithm.RS256).type(JOSEObjectType.JWT).build(),
            new Payload(Map.of("iat", now - 60, "exp", now + 480, "iss", config.appId())));
    try {
      token.sign(new RSASSASigner(config.key()));
      return token.serialize();
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    client.shutdownNow();
  }
}
