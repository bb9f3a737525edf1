package dev.postern.agent.browser;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What makes a fresh browser context a signed-in one.
 *
 * @param state cookies and local storage, as Playwright writes them
 * @param session the session storage of the application's origin
 * @param origins those that get the headers
 */
record Credentials(
    Optional<String> state,
    Map<String, String> session,
    Map<String, String> headers,
    List<String> origins) {
  static final Credentials NONE = new Credentials(Optional.empty(), Map.of(), Map.of(), List.of());

  Map<String, String> headersFor(String url) {
    return origins.contains(Site.originOf(url)) ? headers : Map.of();
  }

  @Override
  public String toString() {
    return "Credentials for " + origins;
  }
}
