package dev.postern.agent.browser.user;

import com.microsoft.playwright.options.HttpCredentials;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Origins;
import dev.postern.support.job.StepRules;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What makes a fresh browser context a signed-in one.
 *
 * @param state cookies, local storage and IndexedDB, as Playwright writes them
 * @param session the session storage of the application's origin
 * @param prompt the answer to one origin's HTTP authentication
 * @param origins those that get the headers
 * @param status absent while the login itself is being made or checked
 */
public record Credentials(
    Optional<String> state,
    Map<String, String> session,
    Map<String, String> headers,
    Optional<HttpCredentials> prompt,
    List<String> origins,
    Optional<LoginStatus> status) {
  public static final Credentials NONE = ofHeaders(Map.of(), List.of());

  /** Returns only if the login holds, in spite of this sign that it does not. */
  public interface Recheck {
    void despite(String sign) throws JobFailure, IOException;
  }

  /** {@code proven} if the login has been seen to work. */
  public record LoginStatus(boolean proven, Recheck recheck) {}

  public static Credentials ofHeaders(Map<String, String> headers, List<String> origins) {
    return new Credentials(
        Optional.empty(), Map.of(), headers, Optional.empty(), origins, Optional.empty());
  }

  public static Credentials of(StorageState stored, List<String> origins) {
    return ofHeaders(Map.of(), origins).with(stored);
  }

  /** {@code reason} is as much of {@code why} as quotes nothing from the application. */
  public static JobFailure loginFailure(String user, String why, String reason) {
    return new JobFailure(
        FailureClass.FAILURE_CLASS_LOGIN_FAILED,
        (user.equals(StepRules.FIRST) ? "The login" : "The login of " + user) + " failed. " + why,
        reason);
  }

  public Credentials with(StorageState stored) {
    return new Credentials(
        Optional.of(stored.json().toString()), stored.session(), headers, prompt, origins, status);
  }

  public Credentials with(HttpCredentials answer) {
    return new Credentials(state, session, headers, Optional.of(answer), origins, status);
  }

  public Credentials with(LoginStatus known) {
    return new Credentials(state, session, headers, prompt, origins, Optional.of(known));
  }

  Map<String, String> headersFor(String url) {
    return origins.contains(Origins.of(url)) ? headers : Map.of();
  }

  @Override
  public String toString() {
    return "Credentials for " + origins;
  }
}
