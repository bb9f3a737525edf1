package dev.postern.agent.browser.login;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import dev.postern.agent.browser.review.InBrowser;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Verdict;
import dev.postern.support.job.JobFailure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cookies, headers and storage as applications use them, and what happens when they are stale. */
class CredentialsTest extends InBrowser {
  private static final String FORM =
      "<form method=post><input name=user><input name=password type=password><button>Sign in</button></form>";

  private volatile boolean revoked;

  @Override
  protected Reply reply(String path, HttpExchange exchange, String body) {
    String cookies = requireNonNullElse(exchange.getRequestHeaders().getFirst("Cookie"), "");
    String header = requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), "");
    boolean known = (cookies + header).contains("good") && !revoked;
    return switch (path) {
      case "/echo", "/admin/echo" -> new Reply(200, "Sent [" + cookies + header + "]");
      case "/sets" ->
          body.isEmpty()
              ? new Reply(200, FORM)
              : new Reply(
                  200,
                  """
                  <a href=/out>Sign out</a><script>
                  for (const cookie of ['b=2; Secure; Partitioned; SameSite=None', 'c="x y,z"; Domain=localhost; SameSite=Strict', 'd=4; Path=/admin'])
                    document.cookie = cookie</script>
                  """,
                  "Set-Cookie",
                  "__Host-a=1; Secure; Path=/; HttpOnly");
      case "/login" -> new Reply(200, FORM);
      case "/signin" -> new Reply(200, "<button>Continue with Corp</button>");
      case "/orders" -> known ? new Reply(200, "Orders") : new Reply(302, "", "Location", "/login");
      case "/staff" -> new Reply(302, "", "Location", "/login");
      case "/reports" -> new Reply(302, "", "Location", "/signin");
      case "/in-place" -> new Reply(200, FORM);
      case "/new-user" -> new Reply(200, FORM.replace("Sign in", "Save"));
      case "/shell" -> new Reply(200, "Shop<script>fetch('/api/me')</script>");
      case "/api/me" -> new Reply(known ? 200 : 401, "{}");
      case "/revoke" -> {
        revoked = true;
        yield new Reply(200, "Bye");
      }
      case "/own" ->
          new Reply(
              200,
              """
              <p>Shop</p><script>for (const Authorization of ['Bearer mine', 'Bearer null'])
                fetch('/echo', { headers: { Authorization } }).then(answer => answer.text()).then(text => document.body.append(text))</script>
              """);
      case "/offline" ->
          new Reply(
              200,
              """
              <p>Shop</p><script>navigator.serviceWorker.register('/worker.js');
              navigator.serviceWorker.oncontrollerchange = () => document.body.append('Installed')</script>
              """);
      case "/worker.js" ->
          new Reply(
              200,
              "onactivate = () => clients.claim(); onfetch = event => event.respondWith(fetch(event.request))",
              "Content-Type",
              "text/javascript");
      case "/opens" -> new Reply(200, "<a href=/echo target=_blank>Open</a>");
      case "/utf-8" -> new Reply(200, new String(cookies.getBytes(ISO_8859_1), UTF_8));
      case "/away" -> new Reply(302, "", "Location", "OTHER/echo");
      case "/socket" ->
          header.isEmpty()
              ? new Reply(401, "Who?")
              : new Reply(200, "Chat<script>new WebSocket('/socket')</script>");
      case "/forgets" ->
          new Reply(200, "<script>sessionStorage.clear(); location = '/stored'</script>");
      case "/stored" ->
          new Reply(200, "<script>document.write('Stored ' + sessionStorage.token)</script>");
      default -> new Reply(200, "Shop");
    };
  }

  private static String with(String auth) {
    return "checks: {accessibility: off}\nauth: {" + auth + "}";
  }

  private static String sent(String path, String... parts) {
    StringBuilder steps = new StringBuilder("goto: " + path);
    for (String part : parts) {
      steps.append(
          ", expect: {text: '%s'}, request: {path: %s, contains: '%s'}"
              .formatted(part, path, part));
    }
    return steps.toString();
  }

  @Test
  void theCookiesOfAFormKeepTheirAttributes() throws Exception {
    assertAllMet(
        reviewWith(
            with("form: {path: /sets, username: ada, password: '${KEY}'}"),
            sent("/admin/echo", "__Host-a=1", "b=2", "c=\"x y,z\"", "d=4")
                + ", goto: /echo, expect: {text: d=4, visible: false}"));
  }

  @Test
  void aTokenMayBeACookieWithAPrefix() throws Exception {
    assertAllMet(
        reviewWith(
            with("token: {cookie: __Host-sid, value: 's%3Aa/b+c=='}"),
            sent("/echo", "__Host-sid=s%3Aa/b+c==")));
  }

  @Test
  void aCommandsStateIsTakenAsToolsWriteIt() throws Exception {
    printed =
        """
        {"cookies": [
          {"name": "__Secure-a", "value": "1"},
          {"name": "b", "value": 2, "sameSite": "none", "expires": 4102444800000},
          {"name": "c", "value": "3", "domain": "127.0.0.1", "sameSite": "lax"},
          {"name": "d", "value": "4", "path": "/admin", "domain": ".localhost"},
          {"name": "e", "value": "5", "path": "/admin"}],
         "origins": [{"sessionStorage": [{"name": "token", "value": "kept"}], "indexedDB": []}]}
        Done in 0.4s.
        """;
    assertAllMet(
        reviewWith(
            with("command: mint"),
            sent("/admin/echo", "__Secure-a=1", "b=2", "c=3", "d=4", "e=5")
                + ", goto: /echo, expect: {text: e=5, visible: false}, goto: /stored, expect: {text: Stored kept}"));
  }

  @Test
  void aHeaderLeavesThePagesOwnAlone() throws Exception {
    assertAllMet(
        reviewWith(
            with("token: good"),
            "goto: /own, expect: {text: 'Sent [Bearer mine]'}, expect: {text: 'Sent [Bearer good]'}"));
  }

  @Test
  void aHeaderPassesThroughAServiceWorkerAndNoFurther() throws Exception {
    assertAllMet(
        reviewWith(
            with("token: good"),
            "goto: /offline, expect: {text: Installed}, goto: /echo, expect: {text: Bearer good}, goto: /away"));
    assertThat(elsewhere).isNotEmpty().noneMatch(request -> request.contains("good"));
  }

  @Test
  void aHeaderReachesAPopupAndAnOriginThatIsListed() throws Exception {
    assertAllMet(
        reviewWith(
            with("token: good, origins: ['OTHER']"),
            "goto: /opens, click: {text: Open}, tab: popup, expect: {text: Bearer good}, goto: /away, expect: {text: Bearer good}"));
  }

  @Test
  void aCookieBeyondAsciiIsSentAlikeByPagesAndRequests() throws Exception {
    assertAllMet(
        reviewWith(with("token: {cookie: name, value: Zoë山}"), sent("/utf-8", "name=Zoë山")));
  }

  @Test
  void aSocketThatCannotHaveTheHeaderIsNotTheBranchsFault() throws Exception {
    Finding finding =
        reviewWith(with("token: good"), "goto: /socket, expect: {text: Connected}").getFirst();
    assertThat(finding.getVerdict()).isEqualTo(Verdict.VERDICT_UNVERIFIED);
    assertThat(finding.getDetail()).contains("WebSocket");
  }

  @Test
  void sessionStorageDoesNotComeBackAfterSigningOut() throws Exception {
    assertAllMet(
        reviewWith(
            with("storage: {session: {token: kept}}"),
            "goto: /forgets, expect: {text: Stored undefined}",
            "goto: /stored, tab: second, goto: /stored, expect: {text: Stored kept}, goto: /forgets, expect: {text: Stored undefined}, tab: third, goto: /stored, expect: {text: Stored undefined}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          token: stale | goto: /orders, expect: {text: Admin, visible: false} | led to the login page /login
          token: stale | goto: /, goto: /reports | led to the login page /signin
          token: stale | goto: /in-place, click: {text: Orders} | asks to sign in
          token: stale | goto: /shell, expect: {text: Admin, visible: false} | /api/me answered 401
          token: stale | request: /api/me | /api/me answered 401
          token: stale | request: /orders | led to the login page /login
          token: {cookie: sid, value: 'a;b'} | goto: / | The cookie sid has a semicolon
          command: mint | goto: / | Its cookies have expired: sid
          """)
  void staleCredentialsFailTheLogin(String auth, String steps, String message) {
    printed = "{\"cookies\": [{\"name\": \"sid\", \"value\": \"good\", \"expires\": 1600000000}]}";
    assertFails(auth, message, steps);
  }

  @Test
  void aTokenThatOneRequirementRevokesFailsTheLoginOfTheNext() {
    try {
      assertFails(
          "token: good, verify: [request: /api/me]",
          "of verify",
          "goto: /orders, request: /revoke",
          "goto: /orders, expect: {text: Orders}");
    } finally {
      revoked = false;
    }
  }

  @Test
  void aLoginPageThatIsAskedForOrVerifiedIsNoFailure() throws Exception {
    assertAllMet(
        reviewWith(
            with("token: good")
                + "\nusers: {clerk: {token: good, verify: [request: /api/me]}, stale: {token: stale}}",
            "goto: /login, goto: /new-user, goto: /shell",
            "user: clerk, goto: /staff, expect: {text: Sign in}",
            "user: stale, request: {path: /api/me, status: 401}"));
  }

  private void assertFails(String auth, String message, String... requirements) {
    assertThatThrownBy(() -> reviewWith(with(auth), requirements))
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            JobFailure.class,
            failure ->
                assertThat(failure.failureClass())
                    .isEqualTo(FailureClass.FAILURE_CLASS_LOGIN_FAILED));
  }
}
