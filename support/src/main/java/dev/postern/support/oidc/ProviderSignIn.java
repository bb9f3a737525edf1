package dev.postern.support.oidc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Ints;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import dev.postern.document.Document;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Json;
import dev.postern.document.Times;
import dev.postern.proto.PendingSignIn;
import dev.postern.proto.Principal;
import dev.postern.proto.SignInCode;
import dev.postern.proto.SignInRequest;
import dev.postern.proto.SignInResponse;
import dev.postern.support.RateLimiter;
import dev.postern.support.Statuses;
import dev.postern.support.http.Rest;
import dev.postern.support.http.WebPages;
import dev.postern.support.network.ProxyChooser;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.SecretBox;
import io.grpc.StatusRuntimeException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The routes that sign a person in through the provider, for a browser or for the postern command.
 * What is under way is sealed in a cookie or a code, so any replica can finish it and a stranger
 * can fill no table.
 */
public final class ProviderSignIn {
  public static final String START = "/sign-in/provider";
  private static final String CALLBACK = "/sign-in/callback";
  private static final Logger LOG = LoggerFactory.getLogger(ProviderSignIn.class);
  private static final Duration AT_THE_PROVIDER = Duration.ofMinutes(10);
  private static final Duration CODE_LIFETIME = Duration.ofMinutes(2);
  private static final int LONGEST_LIST = 20;

  /** Anyone can come back with a code, and each costs the provider a call. */
  private static final int CODES_PER_SECOND = 20;

  /** The server that people sign in to. */
  public interface Site {
    boolean hasRole(Principal principal);

    /** Starts a sign-in, and returns its secret. */
    String begin(Principal principal, Instant until);

    void setCookie(Context context, String secret);

    void showRefusal(Context context, String message, String next);
  }

  private final ProviderConfig config;
  private final URI publicUrl;
  private final CodeFlow flow;
  private final RateLimiter rates;
  private final SecretBox secrets;
  private final Site site;
  private final InstantSource clock;

  public ProviderSignIn(
      ProviderConfig config,
      URI publicUrl,
      SecretBox secrets,
      Site site,
      ProxyChooser proxies,
      InstantSource clock) {
    this.config = config;
    this.publicUrl = publicUrl;
    this.secrets = secrets;
    this.site = site;
    this.clock = clock;
    rates = new RateLimiter(clock);
    flow = new CodeFlow(config, URI.create(publicUrl + CALLBACK), proxies, clock);
  }

  /**
   * With the server's own address, since the provider sends the browser back there and the cookie
   * must be waiting.
   */
  public static String link(URI publicUrl, String next) {
    return publicUrl + START + "?next=" + URLEncoder.encode(next, UTF_8);
  }

  public void addTo(RoutesConfig routes) {
    routes.get(START, this::start);
    routes.get(CALLBACK, this::finish);
    routes.post("/v1/sign-in", this::exchange);
  }

  private void start(Context context) {
    PendingSignIn.Builder asked =
        CodeFlow.newSignIn()
            .setExpiresAt(after(AT_THE_PROVIDER))
            .setNext(WebPages.ownPage(Rest.query(context, "next")));
    if (context.queryParam("port") != null) {
      int port = requireNonNullElse(Ints.tryParse(Rest.query(context, "port")), 0);
      if (port < 1024 || port > 65_535 || !Digests.isDigest(Rest.query(context, "challenge"))) {
        throw new InvalidInputException("the link is not whole; run postern login again");
      }
      asked.setPort(port).setChallenge(Rest.query(context, "challenge"));
    }
    PendingSignIn pending = asked.build();
    try {
      URI provider = flow.authorizationUrl(pending);
      setPending(context, pending.getState(), seal(pending), AT_THE_PROVIDER);
      context.redirect(provider.toString(), HttpStatus.SEE_OTHER);
    } catch (StatusRuntimeException e) {
      refuse(context, e, pending.getNext());
    }
  }

  private void finish(Context context) {
    String state = Rest.query(context, "state");
    Optional<PendingSignIn> found =
        open(requireNonNullElse(context.cookie(cookieOf(state)), ""), PendingSignIn.newBuilder())
            .map(PendingSignIn.Builder::build)
            .filter(pending -> pending.getState().equals(state) && isAhead(pending.getExpiresAt()));
    if (found.isEmpty()) {
      refuse(
          context,
          Statuses.unauthenticated(
              "this browser did not start that sign-in, or started it too long ago"),
          "/");
      return;
    }
    PendingSignIn pending = found.get();
    setPending(context, state, "", Duration.ZERO);
    try {
      Principal principal = admitted(context, pending);
      LOG.info("{} signed in through {}", principal.getName(), config.issuer());
      if (pending.getPort() == 0) {
        site.setCookie(context, site.begin(principal, clock.instant().plus(config.lifetime())));
        context.redirect(pending.getNext(), HttpStatus.SEE_OTHER);
      } else {
        offerToCommand(context, principal, pending);
      }
    } catch (StatusRuntimeException e) {
      refuse(context, e, pending.getNext());
    }
  }

  private Principal admitted(Context context, PendingSignIn pending) {
    String code = Rest.query(context, "code");
    if (code.isBlank()) {
      throw CodeFlow.refusal(
          requireNonNullElse(context.queryParam("error"), "no code"),
          Rest.query(context, "error_description"));
    }
    rates.require(CALLBACK, CODES_PER_SECOND);
    Principal principal = flow.finish(pending, code);
    if (site.hasRole(principal)) {
      return principal;
    }
    throw Statuses.denied(
        principal.getName()
            + " has no role here. "
            + (principal.getGroupsCount() == 0
                ? "The provider named no group in the claim " + config.groupsClaim()
                : "The provider named the groups "
                    + principal.getGroupsList().stream()
                        .limit(LONGEST_LIST)
                        .map(TokenVerifier::quoted)
                        .collect(Collectors.joining(", "))));
  }

  /**
   * A page and not a redirect, or any link could hand a sign-in to whatever listens on a port of
   * the person's machine.
   */
  private void offerToCommand(Context context, Principal principal, PendingSignIn pending) {
    String code =
        seal(
            SignInCode.newBuilder()
                .setPrincipal(principal)
                .setChallenge(pending.getChallenge())
                .setExpiresAt(after(CODE_LIFETIME))
                .build());
    WebPages.page(
        context
            .header(
                "Content-Security-Policy",
                "default-src 'none'; style-src 'self'; frame-ancestors 'none'")
            .header("Referrer-Policy", "no-referrer"),
        "commandSignIn.jte",
        Map.of(
            "name",
            principal.getName(),
            "link",
            "http://127.0.0.1:" + pending.getPort() + "/?code=" + code));
  }

  private void exchange(Context context) throws IOException {
    SignInRequest request = Rest.body(context, SignInRequest.newBuilder()).build();
    Principal principal =
        open(request.getCode(), SignInCode.newBuilder())
            .filter(code ->
                code.getChallenge().equals(Digests.of(request.getVerifier()))
                    && isAhead(code.getExpiresAt()))
            .orElseThrow(() ->
                Statuses.unauthenticated("the sign-in has expired, or another command started it"))
            .getPrincipal();
    Timestamp until = after(config.lifetime());
    Rest.json(
        context,
        SignInResponse.newBuilder()
            .setToken(site.begin(principal, Times.toInstant(until)))
            .setName(principal.getName())
            .setExpiresAt(until)
            .build());
  }

  private void refuse(Context context, StatusRuntimeException cause, String next) {
    String message = requireNonNullElse(cause.getStatus().getDescription(), "");
    LOG.warn("A sign-in was refused: {}", message);
    site.showRefusal(context.status(Rest.httpStatus(cause.getStatus())), message, next);
  }

  private void setPending(Context context, String state, String value, Duration age) {
    WebPages.setCookie(context, cookieOf(state), value + "; Max-Age=" + age.toSeconds(), isHttps());
  }

  /** Each sign-in has its own, so that several tabs can sign in at once. */
  private String cookieOf(String state) {
    return WebPages.cookieName("postern-sign-in-" + Digests.of(state).substring(0, 12), isHttps());
  }

  private boolean isHttps() {
    return publicUrl.getScheme().equals("https");
  }

  private String seal(Message message) {
    return secrets.sealText(Json.compact(message), message.getDescriptorForType().getFullName());
  }

  private <B extends Message.Builder> Optional<B> open(String sealed, B builder) {
    return secrets
        .openText(sealed, builder.getDescriptorForType().getFullName())
        .map(json -> Document.json("the sign-in", json).readKnownInto(builder));
  }

  private Timestamp after(Duration time) {
    return Times.toProto(clock.instant().plus(time).truncatedTo(ChronoUnit.SECONDS));
  }

  private boolean isAhead(Timestamp time) {
    return clock.instant().isBefore(Times.toInstant(time));
  }
}
