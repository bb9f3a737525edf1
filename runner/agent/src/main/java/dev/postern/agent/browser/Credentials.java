package dev.postern.agent.browser;

import com.microsoft.playwright.options.HttpCredentials;
import dev.postern.support.job.JobFailure;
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
 * @param standing absent while the login itself is being made or checked
 */
record Credentials(
    Optional<String> state,
    Map<String, String> session,
    Map<String, String> headers,
    Optional<HttpCredentials> prompt,
    List<String> origins,
    Optional<Standing> standing) {
  static final Credentials NONE = ofHeaders(Map.of(), List.of());

  /** Returns only if the login holds, in spite of this sign that it does not. */
  interface Recheck {
    void despite(String sign) throws JobFailure, IOException;
  }

  /** {@code proven} if the login has been seen to work. */
  record Standing(boolean proven, Recheck recheck) {}

  static Credentials ofHeaders(Map<String, String> headers, List<String> origins) {
    return new Credentials(
        Optional.empty(), Map.of(), headers, Optional.empty(), origins, Optional.empty());
  }

  static Credentials of(StorageState stored, List<String> origins) {
    return ofHeaders(Map.of(), origins).with(stored);
  }

  Credentials with(StorageState stored) {
    return new Credentials(
        Optional.of(stored.json().toString()),
        stored.session(),
        headers,
        prompt,
        origins,
        standing);
  }

  Credentials with(HttpCredentials answer) {
    return new Credentials(state, session, headers, Optional.of(answer), origins, standing);
  }

  Credentials with(Standing known) {
    return new Credentials(state, session, headers, prompt, origins, Optional.of(known));
  }

  Map<String, String> headersFor(String url) {
    return origins.contains(AppUnderTest.originOf(url)) ? headers : Map.of();
  }

  @Override
  public String toString() {
    return "Credentials for " + origins;
  }
}
