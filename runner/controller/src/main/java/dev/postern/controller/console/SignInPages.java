package dev.postern.controller.console;

import static java.util.Objects.requireNonNullElse;

import dev.postern.controller.identity.Permission;
import dev.postern.proto.Principal;
import dev.postern.support.http.Rest;
import dev.postern.support.http.WebPages;
import dev.postern.support.oidc.ProviderSignIn;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.time.Instant;
import java.util.Map;

/** Signing in, with a token or through the provider, and out. */
record SignInPages(Layout layout, Access access, Sessions sessions, ConsoleConfig config)
    implements ProviderSignIn.Site {
  void addTo(RoutesConfig routes) {
    routes.get("/sign-in", context -> show(context, "", "/"));
    routes.post("/sign-in", this::withToken);
    routes.post(
        "/sign-out",
        context -> {
          var _ = layout.session(context);
          sessions.end(Sessions.cookie(context, access.isExposed()));
          context.redirect("/sign-in", HttpStatus.SEE_OTHER);
        });
  }

  private void withToken(Context context) {
    WebPages.requireOwnOrigin(context);
    String next = Layout.addressOf(context);
    Credential token = new Credential.Token(WebPages.field(context, "token").strip());
    try {
      User user = access.identify(token);
      if (user.pages().isEmpty()) {
        user.require(Permission.READ);
      }
      setCookie(context, sessions.begin(token, user));
      context.redirect(next, HttpStatus.SEE_OTHER);
    } catch (StatusRuntimeException e) {
      showRefusal(
          context.status(Rest.httpStatus(e.getStatus())),
          requireNonNullElse(e.getStatus().getDescription(), ""),
          next);
    }
  }

  /** In place of a page or of a form's effect, for someone who is not signed in. */
  void ask(Context context, Status status) {
    sessions.end(Sessions.cookie(context, access.isExposed()));
    String why = requireNonNullElse(status.getDescription(), "");
    String lost =
        switch (context.path()) {
          case "/decide" -> "nothing was decided";
          case "/request" -> "nothing was asked for";
          default -> "nothing was changed";
        };
    String message =
        Layout.isForm(context) && !context.path().equals("/sign-out")
            ? (why.isEmpty() ? "your sign-in had ended" : why) + ", so " + lost
            : why;
    show(context, message, Layout.addressOf(context));
  }

  private void show(Context context, String message, String next) {
    layout.render(
        context,
        "signIn",
        Map.of(
            "message",
            message,
            "next",
            next,
            "provider",
            config
                .provider()
                .map(_ -> ProviderSignIn.link(config.url().orElseThrow(), next))
                .orElse(""),
            "kubernetes",
            access.identities().isPresent(),
            "takesTokens",
            access.identities().isPresent() || !access.isExposed()));
  }

  @Override
  public boolean hasRole(Principal principal) {
    return !access.identify(new Credential.Provided(principal)).pages().isEmpty();
  }

  @Override
  public String begin(Principal principal, Instant until) {
    Credential provided = new Credential.Provided(principal);
    return sessions.begin(provided, access.identify(provided), until);
  }

  @Override
  public void setCookie(Context context, String secret) {
    Sessions.setCookie(context, secret, access.isExposed());
  }

  @Override
  public void showRefusal(Context context, String message, String next) {
    show(context, message, next);
  }
}
