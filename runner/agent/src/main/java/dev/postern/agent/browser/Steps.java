package dev.postern.agent.browser;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.APIResponse;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.TimeoutError;
import com.microsoft.playwright.options.RequestOptions;
import dev.postern.agent.journal.Journal;
import dev.postern.proto.Element;
import dev.postern.proto.Press;
import dev.postern.proto.Request;
import dev.postern.proto.Step;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/**
 * Takes one requirement's steps. A new kind of step is a message in settings.proto and a case here.
 */
final class Steps {
  private static final int MAX_REDIRECTS = 10;
  private static final int MAX_BODY_BYTES = 16 << 20;

  private final Tab tab;
  private final Site site;
  private final Journal journal;
  private final Expectations expectations;
  private final List<String> evidence = new ArrayList<>();

  Steps(Tab tab, Site site, Journal journal) {
    this.tab = tab;
    this.site = site;
    this.journal = journal;
    this.expectations = new Expectations(tab, site);
  }

  List<String> evidence() {
    return List.copyOf(evidence);
  }

  void take(Step written) throws StepFailure, IOException {
    Step step = site.expand(written);
    // Before each step too, so that a job that is stopped in this one still has them masked.
    site.seen().cookies(tab.page().context());
    try {
      if (tab.isBlank() && !step.hasGoto() && !step.hasRequest()) {
        tab.open(site.url("/"));
      }
      switch (step.getActionCase()) {
        case GOTO -> tab.open(site.url(step.getGoto().getPath()));
        case CLICK ->
            act(
                step.getClick().getElement(),
                written.getClick().getElement(),
                "click",
                Locator::click);
        case FILL ->
            act(
                step.getFill().getElement(),
                written.getFill().getElement(),
                "fill",
                field -> fill(field, step.getFill().getValue()));
        case PRESS -> press(step.getPress(), written.getPress());
        case EXPECT -> expectations.check(step.getExpect(), written.getExpect());
        case REQUEST -> request(step.getRequest(), written.getRequest());
        case SCREENSHOT ->
            screenshot(step.getScreenshot().getName(), step.getScreenshot().getFullPage());
        case ACTION_NOT_SET -> throw StepFailure.unverified("This runner does not know the step.");
      }
    } catch (PlaywrightException e) {
      String detail =
          "The "
              + written.getActionCase().name().toLowerCase(Locale.ROOT)
              + " step failed: "
              + PlaywrightErrors.summary(e);
      throw PlaywrightErrors.isFaultOfStep(e)
          ? StepFailure.unverified(detail)
          : StepFailure.unmet(detail);
    }
  }

  void screenshot(String name, boolean fullPage) throws StepFailure, IOException {
    site.seen().cookies(tab.page().context());
    Camera.Picture picture = Camera.take(tab, site, fullPage);
    evidence.add(journal.screenshot(name, picture.png().toByteArray(), picture.shownText()));
  }

  private void act(Element element, Element written, String verb, Consumer<Locator> action)
      throws StepFailure {
    Locator all = Elements.locate(tab.page(), element);
    String described = Elements.describe(written);
    expectations.awaitVisible(all, described);
    Locator target = Elements.visible(all);
    int matches = target.count();
    if (matches > 1) {
      throw StepFailure.unmet(
          "Expected one element with "
              + described
              + " to "
              + verb
              + ", but "
              + matches
              + " match. Name it more exactly.");
    }
    tab.awaitHydration(target);
    try {
      action.accept(target);
    } catch (TimeoutError e) {
      // The click itself is over once Playwright only waits for the page that it led to.
      if (!String.valueOf(e.getMessage()).contains("waiting for scheduled navigations")) {
        throw StepFailure.unmet(
            "Could not "
                + verb
                + " the element with "
                + described
                + ": it stayed disabled, read-only, covered or moving.");
      }
    }
    tab.settle();
  }

  private void fill(Locator field, String value) {
    if (field.and(tab.page().locator(Camera.PASSWORD_FIELDS)).count() > 0) {
      site.seen().password(value);
    }
    field.fill(value);
  }

  private void press(Press press, Press written) throws StepFailure {
    if (press.hasElement()) {
      act(
          press.getElement(),
          written.getElement(),
          "press a key in",
          element -> element.press(press.getKey()));
    } else {
      tab.page().keyboard().press(press.getKey());
      tab.settle();
    }
  }

  private void request(Request request, Request written) throws StepFailure {
    String method = request.hasMethod() ? request.getMethod().toUpperCase(Locale.ROOT) : "GET";
    APIResponse response =
        tab.page()
            .request()
            .fetch(
                site.url(request.getPath()),
                RequestOptions.create()
                    .setMethod(method)
                    .setTimeout((double) Tab.LONGEST_WAIT.toMillis())
                    .setMaxRedirects(request.getStatus() / 100 == 3 ? 0 : MAX_REDIRECTS));
    site.seen().cookies(tab.page().context());
    String call = method + " " + written.getPath();
    try {
      if (request.hasStatus()
          ? response.status() != request.getStatus()
          : response.status() >= 400) {
        throw StepFailure.unmet(
            "Expected "
                + call
                + " to answer "
                + (request.hasStatus() ? request.getStatus() : "below 400")
                + ", but it answered "
                + response.status()
                + ".");
      }
      if (request.hasContains()) {
        byte[] bytes = response.body();
        if (bytes.length > MAX_BODY_BYTES) {
          throw StepFailure.unverified(
              "The answer to " + call + " is larger than the limit of 16 MiB.");
        }
        String body = new String(bytes, UTF_8);
        if (!body.contains(request.getContains())) {
          throw StepFailure.unmet(
              "Expected the answer to "
                  + call
                  + " to contain \""
                  + written.getContains()
                  + "\", but it is"
                  + (body.isBlank() ? " empty." : ": " + site.excerpt(body)));
        }
      }
    } finally {
      response.dispose();
    }
  }
}
