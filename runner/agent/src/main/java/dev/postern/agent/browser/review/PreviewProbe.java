package dev.postern.agent.browser.review;

import com.google.common.base.Stopwatch;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.Response;
import com.microsoft.playwright.TimeoutError;
import com.microsoft.playwright.options.WaitUntilState;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.driver.PlaywrightErrors;
import dev.postern.agent.browser.launch.Chromium;
import dev.postern.agent.browser.page.Wait;
import dev.postern.agent.browser.user.NavigationGuard;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Waits until a deployed preview answers. One that cannot be reached says nothing of its code, so
 * that is a failure and not a finding. The browser asks, since its proxy and CAs are those that
 * count.
 */
public record PreviewProbe(AppUnderTest app, Duration timeout) {
  private static final Set<Integer> NOT_UP_YET = Set.of(502, 503, 504);

  public void await(Chromium chromium) throws JobFailure, IOException, InterruptedException {
    chromium.use(browser -> {
      try (NavigationGuard guard = new NavigationGuard(browser, app.destinations());
          BrowserContext context = browser.newContext()) {
        Page page = context.newPage();
        Stopwatch time = Stopwatch.createStarted();
        for (Optional<String> problem = ask(page); problem.isPresent(); problem = ask(page)) {
          boolean mayPass = problem.get().matches("it answered.*|.*ERR_(CONNECTION|EMPTY).*");
          if (!mayPass || time.elapsed().compareTo(timeout) >= 0) {
            throw JobFailure.unquoted(
                FailureClass.FAILURE_CLASS_PREVIEW_UNREACHABLE,
                "The preview could not be opened: " + problem.get() + ".");
          }
          page.waitForTimeout(1000);
        }
      }
    });
  }

  /** The answer quotes nothing but a status, or the name of one of Chromium's errors. */
  private Optional<String> ask(Page page) {
    String url = app.absolute("/");
    try {
      Response answer =
          page.navigate(
              url,
              new Page.NavigateOptions()
                  .setWaitUntil(WaitUntilState.COMMIT)
                  .setTimeout((double) Wait.DEFAULT_TIMEOUT.toMillis()));
      return Optional.ofNullable(answer)
          .map(Response::status)
          .filter(NOT_UP_YET::contains)
          .map(status -> "it answered " + status);
    } catch (TimeoutError _) {
      return Optional.of("it did not answer within a minute");
    } catch (PlaywrightException e) {
      Matcher error = Pattern.compile("ERR_[A-Z_]+").matcher(PlaywrightErrors.summary(e));
      if (app.destinations().refusalOfCertificate(url).isPresent()) {
        return Optional.of("its certificate is not trusted");
      }
      // It has answered with an error, a prompt to sign in or a redirect, which the checks judge.
      return Optional.of(error.find() ? error.group() : "")
          .filter(name ->
              !name.matches(
                  "|ERR_(ABORTED|HTTP_RESPONSE_CODE_FAILURE|INVALID_AUTH_CREDENTIALS|TOO_MANY_REDIRECTS)"));
    }
  }
}
