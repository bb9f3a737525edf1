package dev.postern.agent.browser.review;

import com.google.common.base.Stopwatch;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.PlaywrightErrors;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.page.PageProblems;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.user.Credentials;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.proto.Explore;
import dev.postern.proto.Finding;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.View;
import dev.postern.support.job.Builtin;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.job.StepRules;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Opens the home page for the built-in checks, and then, if that is wanted, the pages that links
 * lead to.
 */
final class Explorer {
  private static final Duration LONGEST = Duration.ofMinutes(5);
  private static final int MAX_SIGN_INS = 4;
  private static final String LINKS = Scripts.read(Explorer.class, "links.js");

  private final PageRuns runs;
  private final BrowserReview.Shared shared;
  private final AppUnderTest app;
  private final Explore explore;
  private final Frontier frontier;
  private final Set<String> opened = new HashSet<>();
  private final List<String> listed = new ArrayList<>();
  private int unchecked;
  private int signIns;

  /** One login serves many pages, since an application may limit how often a user signs in. */
  private Optional<Credentials> credentials = Optional.empty();

  /** How the last try at a page went. */
  private static final class Visit {
    String pattern = "";
    List<Frontier.Anchor> anchors = List.of();
    String remark = "";
    boolean counts = true;
    boolean unchecked;
  }

  private Visit visit = new Visit();

  Explorer(PageRuns runs, BrowserReview.Shared shared) {
    this.runs = runs;
    this.shared = shared;
    app = shared.app();
    explore = shared.settings().getExplore();
    frontier =
        new Frontier(
            app.home(),
            explore.getSkipList().stream().map(path -> app.show(app.absolute(path))).toList());
  }

  /** Returns the finding that lists the pages, if links were followed. */
  Optional<Finding> run() throws JobFailure, IOException {
    shared.log().note("Opening / for the built-in checks");
    shared.checks().addHome(open(new Frontier.Link(app.home(), ""), "home").getEvidenceList());
    if (!explore.getEnabled()) {
      return Optional.empty();
    }
    Stopwatch time = Stopwatch.createStarted();
    for (int tried = 1;
        frontier.waiting() > 0
            && listed.size() < explore.getPages()
            && tried < 2 * explore.getPages()
            && time.elapsed().compareTo(LONGEST) < 0;
        tried++) {
      Frontier.Link link = frontier.next().orElseThrow();
      if (!opened.contains(link.pattern())) {
        shared.log().note("Following the link to " + link.path());
        // By number, since a path is an excerpt and a picture's name is not.
        var _ = open(link, "page-" + (listed.size() + 1));
        shared.application().requireOwnPorts();
      }
    }
    shared.observer().ifPresent(observer -> observer.linked(frontier.patterns()));
    return Optional.of(finding());
  }

  private Finding finding() {
    String summary =
        (listed.size() == 1 ? "1 page was opened." : listed.size() + " pages were opened.")
            + (unchecked > 0 ? " " + unchecked + " of them could not be checked." : "")
            + (frontier.waiting() == 0
                ? ""
                : listed.size() < explore.getPages()
                    ? " Exploring reached its limit of time or tries, so some links were left."
                    : " More are linked to; see explore.pages.");
    return Builtin.EXPLORE
        .finding(unchecked > 0 ? Verdict.VERDICT_UNVERIFIED : Verdict.VERDICT_MET)
        .setSummary(summary)
        .setDetail(
            // The home page is no news, and an excerpt may need a person's approval.
            listed.equals(List.of(app.home()))
                ? summary
                : summary + "\n" + String.join("\n", listed))
        .build();
  }

  private Finding open(Frontier.Link link, String name) throws JobFailure, IOException {
    int before = signIns;
    Finding finding = tryToOpen(link, name, /* maySignInAgain= */ credentials.isPresent());
    if (credentials.isEmpty() && signIns == before) {
      finding = tryToOpen(link, name, /* maySignInAgain= */ false);
    }
    if (visit.counts) {
      opened.add(visit.pattern);
      listed.add(app.excerpt(link.path()) + visit.remark);
      unchecked += visit.unchecked ? 1 : 0;
      frontier.add(visit.anchors, link.pattern());
    }
    return finding;
  }

  private Finding tryToOpen(Frontier.Link link, String name, boolean maySignInAgain)
      throws JobFailure, IOException {
    View view =
        View.newBuilder()
            .setPattern(link.pattern())
            .setPath(link.path())
            .setReferrer(link.referrer())
            .build();
    return runs.run(
        Finding.newBuilder().setId(name).build(),
        StepRules.FIRST,
        this::signIn,
        (run, problems, _) -> {
          visit = new Visit();
          visit.pattern = link.pattern();
          try {
            load(link, run, problems, maySignInAgain);
          } catch (StepFailure e) {
            failed(link, e);
          } catch (PlaywrightException e) {
            failed(link, e, problems);
          }
        },
        () -> Optional.of(view).filter(_ -> visit.counts));
  }

  private Credentials signIn(String user) throws JobFailure, IOException {
    if (credentials.isEmpty()) {
      credentials = Optional.of(runs.logins().of(user));
      signIns++;
    }
    return credentials.get();
  }

  private void load(
      Frontier.Link link, RequirementRun run, PageProblems problems, boolean maySignInAgain)
      throws StepFailure {
    boolean home = link.referrer().isEmpty();
    run.user().goTo(app.absolute(link.path()));
    Tab tab = run.tab();
    if (home
        && tab.status() / 100 == 4
        && !shared.hasRequirements()
        && !ProjectFile.hasTests(shared.settings())) {
      requirePage(run, problems);
    }
    if (!explore.getEnabled() || !tab.isReadable()) {
      return;
    }
    tab.awaitRest();
    String landed = app.show(tab.page().url());
    visit.pattern = Frontier.patternOf(landed);
    boolean moved = !visit.pattern.equals(link.pattern());
    if (maySignInAgain
        && shared.settings().hasAuth()
        && signIns < MAX_SIGN_INS
        && seemsSignedOut(tab, moved)) {
      shared.log().note("The login seems to have ended, so it is made again.");
      credentials = Optional.empty();
      visit.counts = false;
    } else if (!home && tab.status() / 100 == 4) {
      visit.remark = ", which answered " + tab.status();
      if (tab.status() == 404 || tab.status() == 410) {
        problems.add(
            Builtin.FAILED_REQUESTS,
            "The link to " + app.excerpt(link.path()) + " answered " + tab.status() + ".");
      }
    } else if (landed.startsWith("/")) {
      visit.remark = moved ? ", which led to " + app.excerpt(landed) : "";
      visit.anchors = tab.ask(() -> anchors(tab));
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

  private void failed(Frontier.Link link, StepFailure failure) {
    shared.log().note(failure.detail());
    if (failure.verdict() == Verdict.VERDICT_UNVERIFIED) {
      visit.unchecked = true;
      visit.remark = ", which could not be checked. " + failure.detail();
      if (link.referrer().isEmpty()) {
        shared
            .checks()
            .couldNotMake(
                Builtin.BLANK_PAGE, "The page / could not be checked. " + failure.detail());
      }
    }
  }

  private void failed(Frontier.Link link, PlaywrightException failure, PageProblems problems) {
    String reason = PlaywrightErrors.summary(failure);
    // No content, a file, or a redirect to another site is no error, and no page.
    if (reason.matches(".*(ERR_ABORTED|Download is starting).*")) {
      visit.counts = link.referrer().isEmpty();
    } else if (PlaywrightErrors.isOfPassingPage(failure)) {
      failed(link, StepFailure.unverified("It kept moving on to another page."));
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
