package dev.postern.gateway.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.Message;
import dev.postern.document.InvalidInputException;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.Callers;
import dev.postern.gateway.access.SignIns;
import dev.postern.proto.Principal;
import dev.postern.proto.admin.Scope;
import dev.postern.support.Statuses;
import dev.postern.support.http.Rest;
import dev.postern.support.http.WebPages;
import dev.postern.support.oidc.ProviderSignIn;
import dev.postern.support.page.Pages;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.TextFiles;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpStatus;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What every page shares: who is signed in, the headers, the layout and errors. */
public record Dashboard(SignIns signIns, Callers callers, Optional<URI> publicUrl, boolean secure)
    implements ProviderSignIn.Site {
  private static final String POLICY =
      "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; media-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

  public void addTo(RoutesConfig routes) {
    routes.get(
        "/postern.css", context -> context.contentType("text/css").result(Pages.stylesheet()));
    routes.get(
        "/dashboard.js",
        context ->
            context
                .contentType("text/javascript")
                .result(TextFiles.resource(Dashboard.class, "dashboard.js")));
    routes.get(
        "/sign-in",
        context ->
            signInPage(
                context,
                context.queryParam("ended") == null
                    ? ""
                    : "your sign-in had ended, so nothing was changed",
                Rest.query(context, "next")));
    routes.post("/sign-in", this::signIn);
    routes.post(
        "/sign-out",
        context -> {
          require(context);
          signIns.end(cookie(context));
          setCookie(context, "; Max-Age=0");
          context.redirect("/sign-in", HttpStatus.SEE_OTHER);
        });
  }

  private void signIn(Context context) {
    WebPages.requireOwnOrigin(context);
    String next = WebPages.field(context, "next");
    try {
      setCookie(context, signIns.begin(WebPages.field(context, "token").strip()));
      context.redirect(WebPages.ownPage(next), HttpStatus.SEE_OTHER);
    } catch (StatusRuntimeException e) {
      signInPage(
          context.status(HttpStatus.UNAUTHORIZED),
          requireNonNullElse(e.getStatus().getDescription(), ""),
          next);
    }
  }

  private void signInPage(Context context, String message, String next) {
    render(
        context,
        "signIn",
        Map.of(
            "message",
            message,
            "next",
            next,
            "provider",
            signIns
                .provided()
                .config()
                .map(_ -> ProviderSignIn.link(publicUrl.orElseThrow(), next))
                .orElse("")));
  }

  @Override
  public boolean hasRole(Principal principal) {
    return signIns.provided().hasRole(principal);
  }

  @Override
  public String begin(Principal principal, Instant until) {
    return signIns.provided().begin(principal, until);
  }

  @Override
  public void showRefusal(Context context, String message, String next) {
    signInPage(context, message, next);
  }

  @Override
  public void setCookie(Context context, String value) {
    WebPages.setCookie(context, cookieName(), value, secure);
  }

  private String cookieName() {
    return WebPages.cookieName("postern", secure);
  }

  private String cookie(Context context) {
    return requireNonNullElse(context.cookie(cookieName()), "");
  }

  private String formKey(Context context) {
    return Digests.of("form " + cookie(context));
  }

  /**
   * Throws when nobody is signed in, for a form that another site made, and for a scope that the
   * token lacks.
   */
  @CanIgnoreReturnValue
  Caller require(Context context, Scope... scopes) {
    Caller caller =
        signIns.find(cookie(context)).orElseThrow(Status.UNAUTHENTICATED::asRuntimeException);
    WebPages.requireFormKey(context, formKey(context));
    caller.require(Scope.SCOPE_READ);
    return callers.require(caller, scopes);
  }

  PageContext pageContext(Context context) {
    String address =
        publicUrl.map(URI::toString).orElse((secure ? "https://" : "http://") + context.host());
    return new PageContext(
        context.path(), signIns.find(cookie(context)), formKey(context), address);
  }

  void render(Context context, String template, Map<String, Object> content) {
    Map<String, Object> parameters = new HashMap<>(content);
    parameters.put("pageContext", pageContext(context));
    WebPages.page(
        context.header("Content-Security-Policy", POLICY).header("Referrer-Policy", "same-origin"),
        "dashboard/" + template + ".jte",
        parameters);
  }

  /**
   * For a page that keeps itself up to date. It is rendered only if {@code shown} is not what the
   * browser has.
   */
  void renderLive(
      Context context,
      String template,
      List<? extends Message> shown,
      Map<String, Object> content) {
    String version =
        Digests.of(
            shown.stream()
                .map(message -> Digests.of(message.toByteArray()))
                .collect(Collectors.joining()));
    if (version.equals(context.header("Postern-Seen"))) {
      context.status(HttpStatus.NO_CONTENT);
      return;
    }
    Map<String, Object> parameters = new HashMap<>(content);
    parameters.put("version", version);
    render(context, template, parameters);
  }

  /** A person gets a page, and a program JSON. */
  public void explain(Context context, Status status) {
    if (context.path().startsWith("/v1/")
        || !(context.path().equals("/")
            || requireNonNullElse(context.header("Accept"), "").contains("text/html"))) {
      Rest.problem(context, status);
    } else if (status.getCode() == Status.Code.UNAUTHENTICATED) {
      context.redirect(
          context.method().equals(HandlerType.GET) && !context.path().equals("/")
              ? "/sign-in?next=" + URLEncoder.encode(WebPages.address(context), UTF_8)
              : context.method().equals(HandlerType.POST) && !context.path().equals("/sign-out")
                  ? "/sign-in?ended"
                  : "/sign-in",
          HttpStatus.SEE_OTHER);
    } else {
      render(
          context,
          "refusal",
          Map.of(
              "missing",
              status.getCode() == Status.Code.NOT_FOUND,
              "message",
              requireNonNullElse(status.getDescription(), "")));
    }
  }

  /**
   * Runs a form's change. If that is refused for what was typed, the reason is returned, so that
   * the form can be shown again.
   */
  static Optional<String> refusalOf(Context context, Runnable change) {
    try {
      change.run();
      return Optional.empty();
    } catch (InvalidInputException | StatusRuntimeException e) {
      context.status(HttpStatus.BAD_REQUEST);
      return Optional.of(requireNonNullElse(Statuses.of(e).getDescription(), ""));
    }
  }
}
