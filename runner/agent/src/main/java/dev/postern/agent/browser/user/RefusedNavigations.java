package dev.postern.agent.browser.user;

import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.Request;
import dev.postern.agent.browser.access.Destinations;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.page.PageProblems;
import dev.postern.support.job.Builtin;
import java.util.Optional;

/**
 * Tells one user's steps what the {@link NavigationGuard} stopped, by asking the same questions.
 */
public final class RefusedNavigations {
  private final PageProblems problems;
  private Optional<StepFailure> ofTab = Optional.empty();
  private boolean ofFrame;

  RefusedNavigations(BrowserContext context, Destinations destinations, PageProblems problems) {
    this.problems = problems;
    context.onRequest(request -> {
      if (request.isNavigationRequest()) {
        destinations.refusalOf(request.url()).ifPresent(refusal -> note(request, refusal));
      }
    });
    context.onRequestFailed(request ->
        destinations
            .refusalOfCertificate(request.url())
            .ifPresent(why -> {
              if (request.isNavigationRequest() && !isOfFrame(request)) {
                note(request, StepFailure.unmet(why));
              } else {
                problems.add(Builtin.FAILED_REQUESTS, why);
              }
            }));
    context.onResponse(response -> {
      if (response.request().isNavigationRequest()) {
        destinations
            .refusalOfBody(
                response.url(),
                response.status(),
                response.headers().getOrDefault("content-type", ""))
            .ifPresent(refusal -> note(response.request(), refusal));
      }
    });
  }

  private void note(Request request, StepFailure refusal) {
    if (isOfFrame(request)) {
      ofFrame = true;
      problems.note("A frame stays empty. " + refusal.detail());
    } else {
      ofTab = ofTab.or(() -> Optional.of(refusal));
      problems.add(Builtin.FAILED_REQUESTS, refusal.detail());
    }
  }

  private static boolean isOfFrame(Request request) {
    try {
      return request.frame().parentFrame() != null;
    } catch (PlaywrightException _) {
      // A popup's first request has no frame yet.
      return false;
    }
  }

  /** Throws, once, if a tab was stopped. A page may embed what it likes. */
  public void requireNone() throws StepFailure {
    Optional<StepFailure> refusal = ofTab;
    ofTab = Optional.empty();
    if (refusal.isPresent()) {
      throw refusal.get();
    }
  }

  public boolean emptiedAFrame() {
    return ofFrame;
  }
}
