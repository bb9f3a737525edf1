package dev.postern.agent.browser.page;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Request;
import com.microsoft.playwright.Response;
import dev.postern.agent.browser.page.PendingWork.Kind;
import dev.postern.support.job.Origins;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** What one page is waiting for from the network. */
public final class PendingRequests {
  private static final Set<String> CODE = Set.of("document", "script", "stylesheet");
  private static final Set<String> DATA = Set.of("fetch", "xhr");
  private static final Set<String> SHOWN = Set.of("image", "font");
  private static final Pattern STREAM = Pattern.compile("event-stream|ndjson");
  private static final Duration LONG_POLL = Duration.ofSeconds(10);
  private static final int MAX_POLL_KEYS = 1000;

  /** A request. {@code since} is when the page began to make this one again and again. */
  private static final class RequestState {
    final long startedAt = System.nanoTime();
    long since = startedAt;
    long answeredAt;
    long endedAt;
    boolean isStream;
    int turn = 1;
    boolean hasLength;
    boolean isOfLoading;
  }

  private final Page page;
  private final Map<Request, RequestState> inFlight = new ConcurrentHashMap<>();
  private final Map<String, RequestState> latest = new HashMap<>();
  private long endedAt = System.nanoTime();
  private OptionalLong inputAt = OptionalLong.empty();
  private int status;
  private boolean brokenScript;
  private boolean inputWasRefused;

  /** {@code isOfApplication} is asked about the URL of a change that got no answer. */
  PendingRequests(Page page, Predicate<String> isOfApplication) {
    this.page = page;
    page.onRequest(this::started);
    page.onResponse(this::answered);
    page.onRequestFinished(this::ended);
    page.onRequestFailed(request -> {
      // A sandbox cannot reach the hosts of a page's analytics, and that takes nothing back.
      inputWasRefused |=
          isChangeOfInput(request)
              && (isOfPageOrigin(request) || isOfApplication.test(request.url()));
      ended(request);
    });
    page.onFrameDetached(
        frame -> inFlight.keySet().removeIf(request -> request.frame().equals(frame)));
  }

  private void started(Request request) {
    // Dev servers keep a stream of their own open, under a path such as /__nuxt_dev__.
    if (request.resourceType().equals("eventsource") && request.url().contains("/__")) {
      return;
    }
    RequestState state = new RequestState();
    state.isOfLoading = inputAt.isEmpty() && request.method().equals("GET");
    inFlight.put(request, state);
    if (DATA.contains(request.resourceType())) {
      if (latest.size() == MAX_POLL_KEYS) {
        latest.clear();
      }
      RequestState last = latest.put(pollKey(request), state);
      if (last != null
          && !isOfInput(state.startedAt, last.endedAt == 0 ? last.startedAt : last.endedAt)) {
        state.since = last.since;
        state.turn = last.turn + 1;
      }
    }
  }

  /** What one turn of a poll shares with the next, whatever its cursor. */
  private static String pollKey(Request request) {
    return request.method()
        + request.url().replaceFirst("\\?.*", "")
        + Ascii.truncate(requireNonNullElse(request.postData(), ""), 200, "")
            .replaceAll("\\d+", "");
  }

  private void answered(Response response) {
    Request request = response.request();
    inputWasRefused |=
        response.status() >= 500
            ? isDataOfInput(request)
            : response.status() >= 400 && isChangeOfInput(request);
    // With no content, or a file to save, the page stays.
    if (isOfDocument(request)
        && (status == 0
            || !(response.status() == 204
                || response.status() == 205
                || response
                    .headers()
                    .getOrDefault("content-disposition", "")
                    .startsWith("attachment")))) {
      status = response.status();
      brokenScript = false;
      inputAt = OptionalLong.empty();
      latest.clear();
      // The browser does not report the end of all that the page before had asked for.
      inFlight.keySet().removeIf(other -> !other.equals(request));
    }
    brokenScript |= request.resourceType().equals("script") && response.status() >= 500;
    RequestState state = inFlight.get(request);
    if (state != null) {
      state.answeredAt = System.nanoTime();
      state.hasLength = response.headers().containsKey("content-length");
      state.isStream = STREAM.matcher(response.headers().getOrDefault("content-type", "")).find();
    }
  }

  private void ended(Request request) {
    endedAt = System.nanoTime();
    RequestState state = inFlight.remove(request);
    if (state != null) {
      state.endedAt = endedAt;
    }
  }

  /** For a request whose end the browser does not report. */
  void forget(String url) {
    inFlight.keySet().removeIf(request -> request.url().equals(url));
  }

  public void inputBegins() {
    inputAt = OptionalLong.of(System.nanoTime());
    inputWasRefused = false;
  }

  /** True if the latest input began between these two times. */
  private boolean isOfInput(long time, long earlier) {
    return isOfInput(time) && !isOfInput(earlier);
  }

  private boolean isOfInput(long time) {
    return inputAt.isPresent() && time - inputAt.getAsLong() >= 0;
  }

  private boolean isOfDocument(Request request) {
    return request.isNavigationRequest() && page.mainFrame().equals(request.frame());
  }

  private boolean isDataOfInput(Request request) {
    RequestState state = inFlight.get(request);
    return state != null && isOfInput(state.since) && DATA.contains(request.resourceType());
  }

  private boolean isChangeOfInput(Request request) {
    return isDataOfInput(request) && !request.method().equals("GET");
  }

  /** True while the server has not answered a change that the latest input asked for. */
  public boolean isSaving() {
    return anyInFlight((request, state) -> state.answeredAt == 0 && isChangeOfInput(request));
  }

  /** True if such a change has failed, or the server has failed at any request of that input. */
  public boolean inputWasRefused() {
    return inputWasRefused;
  }

  /** Of the page's own document, or 0. */
  int status() {
    return status;
  }

  boolean hasBrokenScript() {
    return brokenScript;
  }

  boolean isNavigating() {
    return inFlight.keySet().stream().anyMatch(Request::isNavigationRequest);
  }

  /** {@code show} gives an address as a finding may quote it. */
  List<PendingWork> work(UnaryOperator<String> show) {
    List<PendingWork> work = new ArrayList<>();
    inFlight.forEach((request, state) ->
        work.add(
            new PendingWork(
                kindOf(request, state),
                request.method() + " " + show.apply(request.url()),
                since(state.startedAt),
                // An answer of known length that stays open is one that the page does not read.
                isOfInput(state.since)
                    && !(state.hasLength && kindOf(request, state) == Kind.BACKGROUND))));
    work.add(new PendingWork(Kind.CHANGE, "one request after another", since(endedAt), false));
    if (!page.workers().isEmpty()) {
      work.add(new PendingWork(Kind.BACKGROUND, "a worker", Duration.ZERO, false));
    }
    return work;
  }

  private Kind kindOf(Request request, RequestState state) {
    // The browser reports no end for an answer that the page does not read.
    boolean isLeftOpen =
        state.answeredAt != 0 && since(state.answeredAt).compareTo(Wait.THINK_TIME) > 0;
    if (CODE.contains(request.resourceType())) {
      return isOfDocument(request)
          ? (isLeftOpen ? Kind.ANSWER : Kind.CODE)
          : !request.isNavigationRequest() && isOfPageOrigin(request) ? Kind.CODE : Kind.ANSWER;
    }
    // A page that takes input for long without an answer that it asked for by itself does not need
    // it.
    boolean isPoll =
        (state.isOfLoading
                && inputAt.isPresent()
                && since(state.startedAt).compareTo(LONG_POLL) > 0)
            || state.startedAt - state.since
                > (state.turn > 2 ? Wait.THINK_TIME : LONG_POLL).toNanos()
            || (request.url().contains("transport=polling") && request.method().equals("GET"));
    return !DATA.contains(request.resourceType())
            || isPoll
            || (state.isStream ? !isOfInput(state.since) : isLeftOpen)
        ? Kind.BACKGROUND
        : Kind.ANSWER;
  }

  private boolean isOfPageOrigin(Request request) {
    return Origins.of(request.url()).equals(Origins.of(page.url()));
  }

  /** True while a request of the page's own scripts, since the latest input, has no answer. */
  public boolean awaitsAnswer() {
    return anyInFlight((request, state) -> state.answeredAt == 0 && isDataOfInput(request));
  }

  /** True while one that began after this time of {@link System#nanoTime} is under way. */
  boolean hasRequestSince(long time) {
    return inFlight.values().stream().anyMatch(state -> state.startedAt - time > 0);
  }

  boolean awaitsCode() {
    return anyInFlight((request, state) -> kindOf(request, state) == Kind.CODE);
  }

  /** False while a request that is likely to change the page is no more than a moment old. */
  public boolean isSettled() {
    Set<Kind> changing = Set.of(Kind.CODE, Kind.ANSWER);
    return !anyInFlight(
        (request, state) -> isRecent(state) && changing.contains(kindOf(request, state)));
  }

  /** True if the page has used the network since the latest input, or has gone on to another. */
  public boolean hasFollowedInput() {
    return inputAt.isEmpty() || isOfInput(endedAt) || !isSettled();
  }

  /** False while a picture or a font is no more than a moment old. */
  boolean hasWhatItShows() {
    return !anyInFlight(
        (request, state) -> isRecent(state) && SHOWN.contains(request.resourceType()));
  }

  /** The page's own parts that it has waited for longer than a moment. */
  public List<Request> late() {
    return inFlight.entrySet().stream()
        .filter(each ->
            !isRecent(each.getValue())
                && (SHOWN.contains(each.getKey().resourceType())
                    || CODE.contains(each.getKey().resourceType())))
        .map(Map.Entry::getKey)
        .toList();
  }

  private boolean anyInFlight(BiPredicate<Request, RequestState> test) {
    return inFlight.entrySet().stream().anyMatch(each -> test.test(each.getKey(), each.getValue()));
  }

  private static boolean isRecent(RequestState state) {
    return since(state.startedAt).compareTo(Wait.THINK_TIME) < 0;
  }

  private static Duration since(long time) {
    return Duration.ofNanos(System.nanoTime() - time);
  }
}
