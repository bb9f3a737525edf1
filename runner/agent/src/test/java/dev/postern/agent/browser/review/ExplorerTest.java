package dev.postern.agent.browser.review;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.postern.proto.Finding;
import dev.postern.proto.Reply;
import dev.postern.proto.Verdict;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ExplorerTest extends InBrowser {
  private static final String EXPLORE =
      "checks: {accessibility: off}\nexplore: {enabled: true, pages: %d}\n";
  private final List<String> asked = new CopyOnWriteArrayList<>();

  private volatile String more = "";

  @Override
  protected Reply reply(String path, HttpExchange exchange, String body) {
    asked.add(exchange.getRequestMethod() + " " + path);
    String cookies = String.valueOf(exchange.getRequestHeaders().getFirst("Cookie"));
    boolean signedIn = cookies.contains("sid=");
    return switch (path) {
      case "/" ->
          new Reply(
              200,
              """
              <h1>Shop</h1><a href=/items/2>Two</a><a href=/items/1>One</a><a href=/gone>Gone</a><a href=/export>Export</a>
              <a href=OTHER/away>Away</a><a href=/leave>Log out</a><a href=/items/1/hide data-method=put>Hide</a>
              <form action=/search><button>Search</button></form>
              <script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<a href=/late>Late</a>'), 300)</script>
              """
                  + more
                  + (signedIn ? "<a href=/account>Account</a>" : ""),
              "Set-Cookie",
              "visit=first");
      case "/items/1" ->
          new Reply(
              cookies.contains("visit=") ? 200 : 503, "<h1>One</h1><a href=/reviews>Reviews</a>");
      case "/reviews" -> new Reply(500, "Oops", "Content-Type", "text/csv");
      case "/late" -> new Reply(200, "<h1>Late</h1><script>null.x</script>");
      case "/report" ->
          new Reply(
              200,
              "<h1>Report</h1><script>onload = () => setTimeout(() => { for (;;); })</script>");
      case "/account" -> new Reply(signedIn ? 200 : 401, "<h1>Account</h1>");
      case "/export" -> new Reply(200, "a,b", "Content-Disposition", "attachment");
      default -> new Reply(404, "<h1>No such page</h1>");
    };
  }

  private static Finding named(List<Finding> findings, String name) {
    return findings.stream()
        .filter(each -> each.getId().equals("builtin." + name))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void linkedPagesAreCheckedSignedInAndNothingElseIsSent() throws Exception {
    asked.clear();
    List<Finding> findings =
        reviewWith(EXPLORE.formatted(20) + "auth: {token: {cookie: sid, value: a-long-token}}");

    assertThat(named(findings, "explore").getDetail().lines().skip(1))
        .containsExactly(
            "/", "/items/1", "/gone, which answered 404", "/account", "/late", "/reviews");
    assertThat(named(findings, "explore").getSummary())
        .startsWith("6 pages were opened.")
        .doesNotContain("/");
    assertThat(named(findings, "server-error").getDetail())
        .isEqualTo("The page /reviews answered 500.");
    assertThat(named(findings, "uncaught-exception").getDetail()).startsWith("On /late: ");
    assertThat(named(findings, "failed-requests").getDetail())
        .startsWith("The link to /gone answered 404.");
    assertThat(asked)
        .doesNotContain("GET /leave", "GET /search", "GET /items/2", "GET /items/1/hide");
    assertThat(elsewhere).isEmpty();
  }

  @Test
  void aLinkedPageThatHangsIsNoPass() throws Exception {
    more = "<a href=/report>Report</a>";
    List<Finding> findings =
        reviewWith("explore: {enabled: true, pages: 5, skip: [/items, /late]}");
    more = "";

    assertThat(named(findings, "blank-page").getBlocking()).isTrue();
    assertThat(named(findings, "blank-page").getVerdict()).isEqualTo(Verdict.VERDICT_UNVERIFIED);
    assertThat(named(findings, "blank-page").getDetail())
        .startsWith("The page /report could not be checked.");
  }

  @Test
  void theLimitIsSaid() throws Exception {
    assertThat(named(reviewWith(EXPLORE.formatted(1)), "explore").getDetail())
        .startsWith("1 page was opened. More are linked to; see explore.pages.");
  }
}
