package dev.postern.controller.console;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import dev.postern.support.http.Rest;
import dev.postern.support.http.WebPages;
import dev.postern.support.page.Pages;
import io.grpc.Status;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What every page shares: who is signed in, the navigation and errors. The pages use no script, and
 * their policy allows none.
 */
record Layout(ConsoleBackend backend, Access access, Sessions sessions) {
  /** Throws when nobody is signed in, and for a form that another site made. */
  Sessions.Session session(Context context) {
    Sessions.Session session =
        sessions
            .find(Sessions.cookie(context, access.isExposed()))
            .orElseThrow(Status.UNAUTHENTICATED::asRuntimeException);
    WebPages.requireFormKey(context, session.formKey());
    return session;
  }

  User user(Context context) {
    return access.identify(session(context).credential());
  }

  void render(Context context, String template, Map<String, Object> content) {
    Map<String, Object> parameters = new HashMap<>(content);
    parameters.put(
        "page",
        sessions
            .find(Sessions.cookie(context, access.isExposed()))
            .map(session ->
                new PageContext(
                    addressOf(context),
                    session.person(),
                    session.formKey(),
                    session.pages(),
                    notices()))
            .orElse(PageContext.SIGNED_OUT));
    WebPages.page(context, "console/" + template + ".jte", parameters);
  }

  /** The page that was asked for, or that the form was on. */
  static String addressOf(Context context) {
    return WebPages.ownPage(
        isForm(context) ? WebPages.field(context, "next") : WebPages.address(context));
  }

  static boolean isForm(Context context) {
    return context.method().equals(HandlerType.POST);
  }

  void explain(Context context, Status status) {
    String title =
        isForm(context)
            ? "Nothing was changed"
            : switch (status.getCode()) {
              case NOT_FOUND -> "Not found";
              case PERMISSION_DENIED -> "Not allowed";
              default -> "This page cannot be shown";
            };
    render(
        context,
        "refusal",
        Map.of("title", title, "message", requireNonNullElse(status.getDescription(), "")));
  }

  /** The cursor of a list that is newest first. */
  static long before(Context context) {
    return requireNonNullElse(Longs.tryParse(Rest.query(context, "before")), Long.MAX_VALUE);
  }

  private List<String> notices() {
    List<String> notices = new ArrayList<>();
    if (backend.freeze().isFrozen()) {
      notices.add(
          "This runner is frozen. Nothing leaves, approved items included, until it is thawed."
              + backend
                  .freeze()
                  .cause()
                  .map(entry ->
                      " It was frozen by "
                          + entry.getApprover()
                          + " at "
                          + Pages.time(entry.getTime())
                          + (entry.getReason().isEmpty()
                              ? ", with no reason given."
                              : ": " + Pages.plain(entry.getReason())))
                  .orElse(""));
    }
    String effect =
        backend.policy().current().isPresent()
            ? "the last good one is in force"
            : "with none the runner takes no jobs";
    backend
        .policy()
        .problem()
        .ifPresent(
            problem -> notices.add("The policy was refused, and " + effect + ": " + problem));
    return notices;
  }
}
