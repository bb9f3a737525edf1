package dev.postern.agent.browser;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.app.Running;
import dev.postern.agent.app.Shim;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.Auth;
import dev.postern.proto.FailureClass;
import dev.postern.proto.SessionToken;
import dev.postern.proto.Settings;
import dev.postern.proto.Verdict;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.StepRules;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Signs users in. It does so anew for each requirement, since one may sign out, and nothing of it
 * is recorded.
 */
final class Logins {
  private static final Duration COMMAND_LIMIT = Duration.ofMinutes(2);
  private static final int MAX_STATE_BYTES = 1 << 20;

  private final Browser browser;
  private final Site site;
  private final Settings settings;
  private final Running application;
  private final Evidence evidence;
  private final PhaseLog log;
  private final Set<String> verified = new HashSet<>();

  /** Something done as a user whose steps are no requirement's. */
  private interface Errand<T> {
    T run(Visit visit) throws StepFailure, JobFailure, IOException;
  }

  Logins(Browser browser, Settings settings, Running application, Evidence evidence, PhaseLog log) {
    this.browser = browser;
    this.settings = settings;
    this.application = application;
    this.evidence = evidence;
    this.log = log;
    site = evidence.site();
  }

  static JobFailure failure(String user, String why) {
    return failure(user, why, "");
  }

  /** {@code reason} is as much of {@code why} as quotes nothing from the application. */
  private static JobFailure failure(String user, String why, String reason) {
    return new JobFailure(
        FailureClass.FAILURE_CLASS_LOGIN_FAILED,
        (user.equals(StepRules.FIRST) ? "The login" : "The login of " + user) + " failed. " + why,
        reason);
  }

  /** A user whom the settings do not describe is anonymous. */
  Credentials of(String user) throws JobFailure, IOException {
    Auth written =
        user.equals(StepRules.FIRST)
            ? settings.getAuth()
            : settings.getUsersOrDefault(user, Auth.getDefaultInstance());
    try {
      Site forLogin = site.forLoginOf(user);
      Auth auth = forLogin.expand(written);
      List<String> origins =
          Stream.concat(
                  Stream.of(site.origin()), auth.getOriginsList().stream().map(Site::originOf))
              .distinct()
              .toList();
      Credentials credentials =
          switch (auth.getWayCase()) {
            case WAY_NOT_SET -> Credentials.NONE;
            case TOKEN -> token(auth.getToken(), origins);
            case STORAGE ->
                stored(
                    Map.of(
                        "origins",
                        List.of(
                            Map.of(
                                "origin",
                                site.origin(),
                                "localStorage",
                                auth.getStorage().getLocalMap().entrySet().stream()
                                    .map(item ->
                                        Map.of("name", item.getKey(), "value", item.getValue()))
                                    .toList()))),
                    auth.getStorage().getSessionMap(),
                    origins);
            case COMMAND -> stored(printed(auth.getCommand()), Map.of(), origins);
            case FORM ->
                aside(
                    user,
                    Credentials.NONE,
                    visit -> {
                      Map<String, String> session =
                          visit
                              .visitor()
                              .guarded(() ->
                                  new FormLogin(visit, site, origins)
                                      .run(auth.getForm(), written.getForm()));
                      String state =
                          visit
                              .visitor()
                              .context()
                              .storageState(
                                  new BrowserContext.StorageStateOptions().setIndexedDB(true));
                      remember(JsonValues.parse(state).orElseThrow(), session);
                      return new Credentials(Optional.of(state), session, Map.of(), origins);
                    });
          };
      if (!credentials.equals(Credentials.NONE) && verified.add(user)) {
        var _ = aside(user, credentials, visit -> verify(visit, forLogin, written));
        log.note(
            "Signed in as " + user + ", by " + Ascii.toLowerCase(auth.getWayCase().name()) + ".");
      }
      return credentials;
    } catch (StepFailure e) {
      throw failure(user, e.detail(), e.reason());
    } catch (PlaywrightException e) {
      if (!browser.isConnected()) {
        throw e;
      }
      throw failure(user, PlaywrightErrors.summary(e));
    }
  }

  private boolean verify(Visit visit, Site forLogin, Auth auth)
      throws StepFailure, JobFailure, IOException {
    Steps steps = new Steps(visit, forLogin, evidence);
    try {
      steps.takeAll(auth.getVerifyList(), _ -> {});
      return true;
    } catch (StepFailure e) {
      throw e.within("Step " + steps.number() + " of verify: ", "");
    }
  }

  private <T> T aside(String user, Credentials credentials, Errand<T> errand)
      throws StepFailure, JobFailure, IOException {
    HeaderLog headers =
        new HeaderLog(browser, credentials, evidence.journal().draft(".har"), false);
    try {
      Visit visit =
          new Visit(
              site,
              user,
              _ ->
                  new Visitor(
                      headers, site, credentials, new Sightings(site, settings, log), _ -> {}));
      try {
        return errand.run(visit);
      } catch (StepFailure e) {
        if (visit.tab().isReadable()) {
          evidence.close(visit, "login", Verdict.VERDICT_UNMET, "The login failed");
        }
        throw e;
      }
    } finally {
      if (browser.isConnected()) {
        headers.closeInto(site.seen());
        Files.delete(headers.har());
      }
    }
  }

  private Credentials token(SessionToken token, List<String> origins) throws StepFailure {
    String value = token.getValue().strip();
    if (!CharMatcher.inRange(' ', '~').matchesAllOf(value)) {
      throw StepFailure.unmet(
          "The token holds a line break or another character that no header can.");
    }
    site.seen().password(value.replaceFirst("^\\w+ +", ""));
    if (token.hasCookie()) {
      return stored(
          Map.of(
              "cookies",
              origins.stream()
                  .map(origin ->
                      Map.of("name", token.getCookie(), "value", value, "url", origin + "/"))
                  .toList()),
          Map.of(),
          origins);
    }
    return new Credentials(
        Optional.empty(),
        Map.of(),
        token.hasHeader()
            ? Map.of(token.getHeader(), value)
            : Map.of("Authorization", value.contains(" ") ? value : "Bearer " + value),
        origins);
  }

  private JsonElement printed(String command) throws StepFailure, JobFailure, IOException {
    Shim.Printed printed;
    try {
      printed = application.capture(command, site.origin(), COMMAND_LIMIT, MAX_STATE_BYTES);
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
    int code =
        printed
            .code()
            .orElseThrow(() ->
                StepFailure.unmet(
                    "Its command took more than 2 minutes, or printed more than 1 MiB."));
    if (code != 0) {
      throw StepFailure.unmet(
          "Its command exited with code "
              + code
              + ". What it wrote to standard error is in start.log.");
    }
    // A package manager prints its own lines first.
    return JsonValues.parse(
            printed
                .output()
                .toStringUtf8()
                .lines()
                .dropWhile(line -> !line.startsWith("{"))
                .collect(Collectors.joining("\n")))
        .filter(json -> !list(json, "cookies").isEmpty() || !list(json, "origins").isEmpty())
        .orElseThrow(() ->
            StepFailure.unmet(
                "Its command printed no browser state, such as {\"cookies\": [{\"name\": \"sid\", \"value\": \"…\"}]}."));
  }

  /** Checks a storage state, and gives to the application what it does not place. */
  private Credentials stored(Object given, Map<String, String> session, List<String> origins)
      throws StepFailure {
    JsonElement state = JsonValues.parse(Scripts.literal(given)).orElseThrow();
    remember(state, session);
    for (JsonObject cookie : list(state, "cookies")) {
      if (cookie.has("domain")) {
        cookie.addProperty("path", cookie.has("path") ? JsonValues.text(cookie.get("path")) : "/");
        String domain = JsonValues.text(cookie.get("domain")).replaceFirst("^\\.?", ".");
        require(
            origins.stream()
                .anyMatch(origin -> ("." + URI.create(origin).getHost()).endsWith(domain)),
            "a cookie for " + domain.substring(1));
      } else {
        cookie.remove("path");
        cookie.addProperty(
            "url", cookie.has("url") ? JsonValues.text(cookie.get("url")) : site.origin() + "/");
        String origin = Site.originOf(cookie.get("url").getAsString());
        require(origins.contains(origin), "a cookie for " + origin);
      }
    }
    for (JsonObject storage : list(state, "origins")) {
      String origin =
          storage.has("origin")
              ? Site.originOf(JsonValues.text(storage.get("origin")))
              : site.origin();
      require(origins.contains(origin), "storage for " + origin);
      storage.addProperty("origin", origin);
    }
    return new Credentials(Optional.of(state.toString()), session, Map.of(), origins);
  }

  private static void require(boolean allowed, String what) throws StepFailure {
    if (!allowed) {
      throw StepFailure.unmet(
          "Its state has "
              + what
              + ", which is neither the application's origin (POSTERN_ORIGIN) nor one of auth.origins.");
    }
  }

  private void remember(JsonElement state, Map<String, String> session) {
    Stream.concat(
            list(state, "cookies").stream(),
            list(state, "origins").stream()
                .flatMap(origin -> list(origin, "localStorage").stream()))
        .filter(item -> item.has("value"))
        .forEach(item -> site.seen().stored(JsonValues.text(item.get("value"))));
    session.values().forEach(site.seen()::stored);
  }

  private static List<JsonObject> list(JsonElement parent, String key) {
    return JsonValues.at(parent, key).orElse(null) instanceof JsonArray items
        ? items.asList().stream()
            .filter(JsonElement::isJsonObject)
            .map(JsonElement::getAsJsonObject)
            .toList()
        : List.of();
  }
}
