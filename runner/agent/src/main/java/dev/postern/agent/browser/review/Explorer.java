package dev.postern.agent.browser.review;

import com.google.common.base.Stopwatch;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.user.Credentials;
import dev.postern.proto.Explore;
import dev.postern.proto.Finding;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.View;
import dev.postern.support.job.Builtin;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.StepRules;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Opens the home page for the built-in checks, and then, if that is wanted, the pages that links
 * lead to.
 */
final class Explorer {
  private static final Duration LONGEST = Duration.ofMinutes(5);
  private static final int MAX_SIGN_INS = 4;

  private final PageRuns runs;
  private final BrowserReview.Shared shared;
  private final AppUnderTest app;
  private final Explore explore;
  private final Frontier frontier;
  private final Set<String> opened = new HashSet<>();
  private final List<String> listed = new ArrayList<>();

  /** By the pattern of each page, what a visitor has when leaving it. */
  private final Map<String, Credentials> sessions = new HashMap<>();

  /** One login serves many pages, since an application may limit how often a user signs in. */
  private Optional<Credentials> login = Optional.empty();

  private int signIns;
  private int unchecked;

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
            && opened.size() < explore.getPages()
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
    frontier
        .avoided()
        .forEach(
            path -> shared.log().note("Not followed, as it may sign out or change data: " + path));
    shared
        .observer()
        .ifPresent(observer -> observer.linked(frontier.patterns(), frontier.waiting() > 0));
    return Optional.of(finding());
  }

  private Finding finding() {
    List<String> sentences = new ArrayList<>();
    sentences.add(
        listed.size() == 1 ? "1 page was opened." : listed.size() + " pages were opened.");
    if (unchecked > 0) {
      sentences.add(unchecked + " of them could not be checked.");
    }
    if (frontier.waiting() > 0) {
      sentences.add(
          opened.size() < explore.getPages()
              ? "Exploring reached its limit of time or tries, so some links were left."
              : "More are linked to; see explore.pages.");
    }
    if (!frontier.avoided().isEmpty()) {
      sentences.add(
          "review.log names the links that were left because they may sign out or change data.");
    }
    if (listed.size() > 1 && (unchecked > 0 || shared.checks().sawBrokenPage())) {
      sentences.add("If a page is meant to fail, list it in explore.skip.");
    }
    String summary = String.join(" ", sentences);
    return Builtin.EXPLORE
        .finding(unchecked > 0 ? Verdict.VERDICT_UNVERIFIED : Verdict.VERDICT_MET)
        .setSummary(summary)
        // The home page is no news, and an excerpt may need a person's approval.
        .setDetail(
            listed.equals(List.of(app.home()))
                ? summary
                : summary + "\n" + String.join("\n", listed))
        .build();
  }

  private Finding open(Frontier.Link link, String name) throws JobFailure, IOException {
    boolean maySignInAgain =
        login.isPresent() && shared.settings().hasAuth() && signIns < MAX_SIGN_INS;
    View view =
        View.newBuilder()
            .setPattern(link.pattern())
            .setPath(link.path())
            .setReferrer(link.referrer())
            .build();
    List<PageVisit> tries = new ArrayList<>();
    Finding finding =
        runs.run(
            Finding.newBuilder().setId(name).build(),
            StepRules.FIRST,
            user -> credentialsFor(link, user),
            (run, problems, _) -> {
              tries.add(new PageVisit(link, shared));
              tries.getLast().make(run, problems);
            },
            () ->
                Optional.of(view)
                    .filter(_ ->
                        tries.getLast().counts
                            && !(maySignInAgain && tries.getLast().seemedSignedOut)));
    PageVisit visit = tries.getLast();
    if (maySignInAgain && visit.seemedSignedOut) {
      shared.log().note("The login seems to have ended, so it is made again.");
      login = Optional.empty();
      sessions.clear();
      return open(link, name);
    }
    if (visit.counts) {
      opened.add(visit.pattern);
      listed.add(app.excerpt(link.path()) + visit.remark);
      unchecked += visit.unchecked ? 1 : 0;
      visit.left.ifPresent(session -> sessions.put(link.pattern(), session));
      frontier.add(visit.anchors, link.pattern());
    }
    return finding;
  }

  /**
   * Those of the page that has the link, so that the order of the other pages makes no difference.
   */
  private Credentials credentialsFor(Frontier.Link link, String user)
      throws JobFailure, IOException {
    if (login.isEmpty()) {
      login = Optional.of(runs.logins().of(user));
      signIns++;
    }
    return sessions.getOrDefault(link.referrer(), login.get());
  }
}
