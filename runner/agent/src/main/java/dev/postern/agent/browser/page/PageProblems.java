package dev.postern.agent.browser.page;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Request;
import com.microsoft.playwright.Response;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.Recording;
import dev.postern.proto.Settings;
import dev.postern.proto.Weight;
import dev.postern.support.job.Builtin;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What is wrong on the pages of one run, whatever its steps say. */
public final class PageProblems {
  /** More than a finding shows, so that a new one is told from those that the base has. */
  private static final int MAX_KEPT = 50;

  /** The quoted text is cut last, when most is known of what to mask in it. */
  private record Problem(String words, String quoted) {}

  private final AppUnderTest app;
  private final Settings settings;
  private final PhaseLog log;
  private final SetMultimap<Builtin, Problem> problems = LinkedHashMultimap.create();
  private final Set<Integer> pageStatuses = new HashSet<>();
  private boolean sawHome;
  private boolean missedAsset;
  private boolean disturbed;
  private int expectedStatus;

  public PageProblems(AppUnderTest app, Settings settings, PhaseLog log) {
    this.app = app;
    this.settings = settings;
    this.log = log;
  }

  AppUnderTest app() {
    return app;
  }

  public void watch(BrowserContext context) {
    context.onResponse(this::answered);
    context.onRequestFailed(request -> {
      // A page that is left gives up its requests, which is nobody's fault.
      if (!String.valueOf(request.failure()).contains("ERR_ABORTED")) {
        failed(request, "failed with " + request.failure());
      }
    });
    context.onWebError(error -> {
      log.note("Uncaught on " + where(error.page()) + ": " + error.error());
      thrown(Builtin.UNCAUGHT_EXCEPTION, error.page(), error.error());
    });
    context.onConsoleMessage(message -> {
      // Angular catches what nothing else does, and only logs it so.
      if (message.type().equals("error") && message.text().matches("(?s)ERROR \\w*Error\\b.*")) {
        thrown(
            Builtin.UNCAUGHT_EXCEPTION,
            message.page(),
            message.text().substring("ERROR ".length()));
      } else if (message.type().equals("error")
          && !message.text().startsWith("Failed to load resource")
          && !isOfTrace(message.text())) {
        thrown(Builtin.CONSOLE_ERRORS, message.page(), message.text());
      }
    });
  }

  /** A trace's own script runs in every frame, and Chromium objects where none may run. */
  private boolean isOfTrace(String error) {
    return settings.getRecordList().contains(Recording.RECORDING_TRACE)
        && error.startsWith("Blocked script execution in ");
  }

  /** Of the page that a step opens next, or 0. */
  void expectStatus(int status) {
    expectedStatus = status;
  }

  void watch(Page page) {
    page.onWebSocket(socket ->
        socket.onFrameReceived(frame ->
            disturbed |= String.valueOf(frame.text()).startsWith("{\"type\":\"full-reload\"")));
  }

  private void thrown(Builtin check, @Nullable Page page, String error) {
    if (problems.get(check).size() < MAX_KEPT) {
      quote(
          check,
          "On " + where(page) + ": ",
          app.redactor().reshape(error, PageProblems::withoutStack));
    }
  }

  private String where(@Nullable Page page) {
    return page == null ? "a page" : app.excerptOfUrl(page.url());
  }

  /** Playwright gives the message and then the stack, which repeats it. */
  private static String withoutStack(String error) {
    return error
        .lines()
        .takeWhile(line -> !line.matches("\\s+at .*"))
        .distinct()
        .collect(Collectors.joining("\n"));
  }

  private void answered(Response response) {
    String path = app.show(response.url());
    disturbed |= response.status() == 504 && response.statusText().startsWith("Outdated");
    if (response.request().isNavigationRequest() && path.startsWith("/")) {
      sawHome |= path.equals(app.home());
      pageStatuses.add(response.status());
      if (response.status() >= 400) {
        log.note(response.request().method() + " " + path + " answered " + response.status());
      }
      if (response.status() >= 500 && response.status() != expectedStatus) {
        add(Builtin.SERVER_ERROR, "The page " + path + " answered " + response.status() + ".");
      }
    } else if (response.status() >= 400) {
      missedAsset |=
          response.status() == 404
              && path.startsWith("/")
              && response.request().resourceType().matches("script|stylesheet");
      failed(response.request(), "answered " + response.status());
    }
  }

  private void failed(Request request, String how) {
    String description = request.method() + " " + app.excerptOfUrl(request.url()) + " " + how;
    log.note(description);
    if (!request.url().endsWith("/favicon.ico")) {
      add(Builtin.FAILED_REQUESTS, description + ".");
    }
  }

  /** Notes the parts of a page that never came. */
  public void late(List<Request> requests) {
    requests.forEach(request -> failed(request, "had not arrived"));
  }

  public void note(String text) {
    log.note(text);
  }

  public boolean wants(Builtin check) {
    return check.weightIn(settings) != Weight.WEIGHT_OFF;
  }

  private boolean blocks(Builtin check) {
    return check.weightIn(settings) == Weight.WEIGHT_BLOCKING;
  }

  public void add(Builtin check, String description) {
    quote(check, description, "");
  }

  /** Notes a problem whose words are followed by an excerpt of the application's text. */
  public void quote(Builtin check, String words, String quoted) {
    if (problems.get(check).size() < MAX_KEPT) {
      problems.put(check, new Problem(words, quoted));
    }
  }

  /** Notes a page that no step can work with, and ends the requirement if that blocks. */
  void unusable(Builtin check, Page page, String what) throws StepFailure {
    String description = "The page " + where(page) + " " + app.excerpt(what);
    add(check, description);
    if (blocks(check)) {
      throw StepFailure.unmet(description);
    }
  }

  public List<String> of(Builtin check) {
    return problems.get(check).stream()
        .map(problem ->
            problem.words() + (problem.quoted().isEmpty() ? "" : app.excerpt(problem.quoted())))
        .toList();
  }

  public boolean hasProblems() {
    return !problems.keySet().stream().allMatch(Builtin.ACCESSIBILITY::equals);
  }

  /** Those with which the application answered for a page. */
  public Set<Integer> pageStatuses() {
    return pageStatuses;
  }

  /** True if the application answered 404 for a script or a style sheet. */
  public boolean missedAsset() {
    return missedAsset;
  }

  public boolean sawHome() {
    return sawHome;
  }

  /**
   * True if the dev server pulled the page from under the steps, as Vite does when it finds a
   * dependency late.
   */
  public boolean wereDisturbed() {
    return disturbed;
  }
}
