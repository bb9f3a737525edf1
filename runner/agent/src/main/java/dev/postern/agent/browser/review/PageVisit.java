package dev.postern.agent.browser.review;

import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.PlaywrightErrors;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.page.PageProblems;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.user.Credentials;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.proto.Verdict;
import dev.postern.support.job.Builtin;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One try at opening a link, and what came of it. */
final class PageVisit {
  private static final String LINKS = Scripts.read(PageVisit.class, "links.js");

  private final Frontier.Link link;
  private final BrowserReview.Shared shared;
  private final AppUnderTest app;

  /** Of the page on which the browser ended. */
  String pattern;

  List<Frontier.Anchor> anchors = List.of();

  /** The cookies and storage with which a visitor would follow its links. */
  Optional<Credentials> left = Optional.empty();

  /** Follows its path in the list of pages. */
  String remark = "";

  /** False if the link led to no page. */
  boolean counts = true;

  boolean unchecked;
  boolean seemedSignedOut;

  PageVisit(Frontier.Link link, BrowserReview.Shared shared) {
    this.link = link;
    this.shared = shared;
    app = shared.app();
    pattern = link.pattern();
  }

  void make(RequirementRun run, PageProblems problems) {
    try {
      load(run, problems);
    } catch (StepFailure e) {
      failed(e);
    } catch (PlaywrightException e) {
      failed(e, problems);
    }
  }

  private void load(RequirementRun run, PageProblems problems) throws StepFailure {
    boolean home = link.referrer().isEmpty();
    run.user().goTo(app.absolute(link.path()));
    Tab tab = run.tab();
    if (home
        && tab.status() / 100 == 4
        && !shared.hasRequirements()
        && problems.wants(Builtin.MISSING_PAGE)) {
      requirePage(run, problems);
    }
    if (!shared.settings().getExplore().getEnabled() || !tab.isReadable()) {
      return;
    }
    tab.awaitRest();
    String landed = app.show(tab.page().url());
    pattern = Frontier.patternOf(landed);
    boolean moved = !pattern.equals(link.pattern());
    seemedSignedOut = seemsSignedOut(tab, moved);
    if (!home && tab.status() >= 400) {
      remark = ", which answered " + tab.status();
      if (tab.status() == 404 || tab.status() == 410) {
        problems.add(
            Builtin.FAILED_REQUESTS,
            "The link to " + app.excerpt(link.path()) + " answered " + tab.status() + ".");
      }
    } else if (landed.startsWith("/")) {
      remark = moved ? ", which led to " + app.excerpt(landed) : "";
      anchors = tab.ask(() -> anchors(tab));
      left = anchors.isEmpty() ? left : Optional.of(tab.ask(run.user()::continued));
    }
  }

  private static boolean seemsSignedOut(Tab tab, boolean moved) throws StepFailure {
    return tab.status() == 401
        || (moved && tab.ask(() -> tab.page().locator("input[type=password]").count() > 0));
  }

  private List<Frontier.Anchor> anchors(Tab tab) {
    List<Frontier.Anchor> found = new ArrayList<>();
    if (tab.page().locator("a[href], area[href]").evaluateAll(LINKS) instanceof List<?> links) {
      for (Object each : links) {
        if (each instanceof List<?> link && link.size() == 2) {
          String url = String.valueOf(link.getFirst());
          if (app.isBelowHome(app.show(url))
              && !app.show(url).equals(url)
              && app.destinations().refusalOf(url).isEmpty()) {
            found.add(new Frontier.Anchor(app.show(url), String.valueOf(link.getLast())));
          }
        }
      }
    }
    return found;
  }

  private void failed(StepFailure failure) {
    shared.log().note(failure.detail());
    if (failure.verdict() == Verdict.VERDICT_UNVERIFIED) {
      unchecked = true;
      remark = ", which could not be checked; see review.log";
      String page = link.referrer().isEmpty() ? "/" : app.excerpt(link.path());
      shared
          .checks()
          .couldNotMake(
              Builtin.BLANK_PAGE,
              "The page " + page + " could not be checked. " + failure.detail());
    }
  }

  private void failed(PlaywrightException failure, PageProblems problems) {
    String reason = PlaywrightErrors.summary(failure);
    // No content, a file, or a redirect to another site is no page, and no error unless its status
    // says so.
    if (reason.matches(".*(ERR_ABORTED|Download is starting).*")) {
      counts = link.referrer().isEmpty() || !problems.of(Builtin.SERVER_ERROR).isEmpty();
    } else if (PlaywrightErrors.isOfPassingPage(failure)) {
      failed(StepFailure.unverified("It kept moving on to another page."));
    } else {
      problems.add(
          Builtin.SERVER_ERROR,
          "The page " + app.excerpt(link.path()) + " did not load: " + reason);
    }
  }

  /**
   * With no requirements and no home page, a pass would stand for nothing. An API has its health
   * path.
   */
  private void requirePage(RequirementRun run, PageProblems problems) throws StepFailure {
    int status = run.tab().status();
    String answered = "There are no requirements, and the page / answered " + status + ".";
    if (shared.settings().getHealth().hasPath()) {
      shared.log().note(answered);
      run.user().goTo(app.absolute(shared.settings().getHealth().getPath()));
    } else if (status == 401 || status == 403) {
      shared
          .checks()
          .couldNotMake(Builtin.MISSING_PAGE, answered + " Say how to sign in, with auth.");
    } else {
      problems.add(
          Builtin.MISSING_PAGE,
          answered + " Write a requirement that opens a page, or set health.path.");
    }
  }
}
