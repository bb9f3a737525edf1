package dev.postern.agent.browser.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpExchange;
import dev.postern.agent.browser.review.InBrowser;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Login pages as applications make them, and the ways in which they refuse. */
class LoginFormTest extends InBrowser {
  private static final String FIELDS = "<input name=user><input name=password type=password>";
  private static final String FORM = form("/session");
  private static final String POST =
      """
      <script>const post = (path, root = document) => fetch(path, { method: 'POST', body: new URLSearchParams(
        [...root.querySelectorAll('input')].map(input => [input.name, input.value])) })</script>
      """;
  private static final String SIGN_UP =
      "<form method=post action=/accounts><input name=user><input name=password type=password><button>%s</button></form>";

  private final AtomicInteger logins = new AtomicInteger();
  private final AtomicInteger renewal = new AtomicInteger();
  private volatile String socketHeader = "";

  private static String form(String action) {
    return "<form method=post action=%s>%s<button>Sign in</button></form>"
        .formatted(action, FIELDS);
  }

  private static String scripted(String script) {
    return POST
        + "<p>Shop</p><form onsubmit=\"event.preventDefault(); %s\">%s<button>Sign in</button></form>"
            .formatted(script, FIELDS);
  }

  private static String page(String name) {
    return switch (name) {
      case "beside-sign-up" -> SIGN_UP.formatted("Create account") + FORM;
      case "german" ->
          "<input placeholder=Suchen>"
              + SIGN_UP.formatted("Registrieren")
              + FORM.replace("Sign in", "Anmelden");
      case "japanese" -> SIGN_UP.formatted("新規登録") + FORM.replace("Sign in", "ログイン");
      case "decoys" ->
          "<form method=post action=/session><input name=trap style='position: absolute; left: -999px'><input name=trap type=password style='opacity: 0'>"
              + FIELDS
              + "<button>Go</button></form>";
      case "two-steps-beside-a-newsletter" ->
          """
          <form action=/news><input type=email name=email><button>Subscribe</button></form>
          <form method=post action=/session onsubmit="if (this.password.hidden) { this.password.hidden = false; return false }">
          <input name=user><input name=password type=password hidden><button>Next</button></form>
          """;
      case "dialog" ->
          "<input placeholder='Find a product'><button onclick=box.showModal()>Log in</button><dialog id=box>"
              + FORM
              + "</dialog>";
      case "shadow-without-a-form" ->
          POST
              + "<div id=host><template shadowrootmode=open>"
              + FIELDS
              + "<button>Show password</button><button onclick=\"post('/session', host.shadowRoot).then(() => location = '/')\">Sign in</button></template></div>";
      case "frame" ->
          "<p>Shop</p><iframe srcdoc='"
              + FORM.replace("<form", "<form target=_top")
              + "'></iframe>";
      case "enabled-after-keyup" ->
          "<form method=post action=/session onkeyup='setTimeout(() => this.go.disabled = !this.password.value, 300)'>"
              + FIELDS
              + "<button name=go disabled>Sign in</button></form>";
      case "another-button-first" ->
          FORM.replace("<button>", "<button formaction=/accounts>Register</button><button>");
      case "slow" -> scripted("post('/slow').then(() => location = '/'); this.hidden = true");
      case "timer" -> form("/later");
      case "ends-at-a-404" -> form("/astray");
      case "indexed-db" ->
          scripted(
              """
              const opening = indexedDB.open('auth');
              opening.onupgradeneeded = () => opening.result.createObjectStore('users').put({ accessToken: 'kept-in-a-database' }, 1);
              opening.onsuccess = () => location = '/database'
              """);
      case "refused-with-200" -> form("/sorry");
      case "refused-with-a-redirect" -> form("/flash");
      case "refused-and-hidden" -> scripted("post('/denied'); this.hidden = true");
      case "in-memory" -> scripted("this.outerHTML = '<p>Hello ada</p><button>Sign out</button>'");
      case "second-factor" -> form("/code");
      case "only-sign-up" -> SIGN_UP.formatted("Sign up");
      case "once" -> form("/once");
      case "rotates" -> form("/rotates");
      default -> FORM;
    };
  }

  @Override
  protected Reply reply(String path, HttpExchange exchange, String body) {
    String cookies = requireNonNullElse(exchange.getRequestHeaders().getFirst("Cookie"), "");
    boolean right =
        body.contains("user=ada&password=s3cr3t+%28value%29") && !body.matches(".*trap=\\w.*");
    Reply admitted = new Reply(303, "", "Location", "/", "Set-Cookie", "sid=ada; HttpOnly");
    Reply refused = new Reply(303, "", "Location", "/", "Set-Cookie", "flash=wrong");
    return switch (path) {
      case "/" ->
          new Reply(
              200,
              (cookies.contains("flash") ? "<p>Wrong password</p>" : "")
                  + (cookies.contains("sid=ada") ? "Hello ada" : "<a href=/login>Sign in</a>")
                  + (cookies.contains("with-a-way-out") ? " <button>Sign out</button>" : "")
                  + "<p>"
                  + System.nanoTime());
      case "/session" ->
          right
              ? new Reply(303, "", "Location", "/", "Set-Cookie", "sid=ada-with-a-way-out")
              : new Reply(200, "Wrong password" + FORM);
      case "/slow" -> {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(2500));
        yield admitted;
      }
      case "/later" ->
          new Reply(
              200,
              "One moment<script>setTimeout(() => location = '/done', 1200)</script>",
              "Set-Cookie",
              body.isEmpty() ? "seen=1" : "ticket=1");
      case "/done" -> cookies.contains("ticket") ? admitted : refused;
      case "/astray" -> new Reply(303, "", "Location", "/profile", "Set-Cookie", "sid=ada");
      case "/database" ->
          new Reply(
              200,
              """
              <p>Shop</p><script>indexedDB.open('auth').onsuccess = ({ target }) => document.body.innerHTML =
                target.result.objectStoreNames.length ? 'Hello ada <button>Sign out</button>' : '<a href=/login>Sign in</a>'</script>
              """);
      case "/sorry" -> new Reply(200, "That did not work. <a href=/login>Back</a>");
      case "/flash" -> refused;
      case "/denied" -> new Reply(401, "{}");
      case "/code" ->
          body.isEmpty() && !cookies.contains("half")
              ? new Reply(303, "", "Location", "/login")
              : new Reply(200, "<input autocomplete=one-time-code>", "Set-Cookie", "half=1");
      case "/once" -> logins.getAndIncrement() == 0 ? admitted : refused;
      case "/rotates" ->
          !body.isEmpty() || cookies.contains("renew=" + renewal)
              ? new Reply(200, "Hello ada", "Set-Cookie", "renew=" + renewal.incrementAndGet())
              : new Reply(200, "Nobody");
      case "/basic" ->
          ("Basic " + Base64.getEncoder().encodeToString(("ada:" + SECRET).getBytes(UTF_8)))
                  .equals(exchange.getRequestHeaders().getFirst("Authorization"))
              ? new Reply(
                  200,
                  "Hello ada<img src=OTHER/basic><iframe src=/away></iframe><script>new WebSocket('/socket').onclose = () => document.body.append('Closed')</script>")
              : new Reply(401, "Who?", "WWW-Authenticate", "Basic realm=shop");
      case "/socket" -> {
        socketHeader = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
        yield new Reply(404, "");
      }
      case "/away" -> new Reply(302, "", "Location", "OTHER/basic");
      case "/profile", "/accounts", "/news" -> new Reply(404, "No such page");
      default -> new Reply(200, page(path.replace("/pages/", "")));
    };
  }

  private static String at(String page, String more) {
    return "checks: {accessibility: off}\nauth: {form: {path: %s, username: ada, password: '${KEY}'}%s}"
        .formatted(page.startsWith("/") ? page : "/pages/" + page, more);
  }

  /** One job, with a user for each page. */
  private void assertSignsInAt(String... pages) throws Exception {
    assertAllMet(
        reviewWith(
            Stream.of(pages)
                .distinct()
                .map(page ->
                    "  %s: {form: {path: /pages/%s, username: ada, password: '${KEY}'}}"
                        .formatted(page, page))
                .collect(joining("\n", "checks: {accessibility: off}\nusers:\n", "")),
            Stream.of(pages)
                .map(page -> "user: " + page + ", expect: {text: Hello ada}")
                .toArray(String[]::new)));
  }

  @Test
  void theLoginFormIsToldFromWhatIsBesideIt() throws Exception {
    assertSignsInAt(
        "beside-sign-up", "german", "japanese", "decoys", "two-steps-beside-a-newsletter");
  }

  @Test
  void theFormIsFoundInADialogAShadowRootOrAFrame() throws Exception {
    assertSignsInAt("dialog", "shadow-without-a-form", "frame");
  }

  @Test
  void theRightButtonIsPressedOnceItIsEnabled() throws Exception {
    assertSignsInAt("enabled-after-keyup", "another-button-first");
  }

  @Test
  void aLoginIsFollowedToItsEnd() throws Exception {
    assertSignsInAt("slow", "timer", "timer", "ends-at-a-404");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          refused-with-200 | Nothing shows that it worked
          refused-with-a-redirect | Wrong password
          refused-and-hidden | The answer was 401
          in-memory | only in the page's memory
          second-factor | one-time code
          only-sign-up | There is no field
          once | Nothing shows that it worked
          """)
  void aRefusalNeverLetsAnAbsencePass(String page, String message) {
    String absence = "expect: {text: Admin, visible: false}";
    assertFails(at(page, ""), message, absence, absence);
  }

  @Test
  void aTokenInIndexedDbIsKeptAndMasked() throws Exception {
    assertAllMet(reviewWith(at("indexed-db", ""), "goto: /database, expect: {text: Hello ada}"));
    assertThat(seen.all()).contains("kept-in-a-database");
  }

  @Test
  void verifyDoesNotUseUpATokenThatWorksOnce() throws Exception {
    assertAllMet(
        reviewWith(
            at("rotates", ", verify: [goto: /rotates, expect: {text: Hello ada}]"),
            "goto: /rotates, expect: {text: Hello ada}"));
  }

  @Test
  void theBrowsersOwnPromptIsAnsweredForItsOriginOnly() throws Exception {
    assertAllMet(
        reviewWith(
            at("/basic", ""),
            "goto: /basic, expect: {text: Closed}, request: {path: /basic, contains: Hello ada}, request: {path: /away, status: 401}"));
    assertThat(socketHeader).startsWith("Basic ");
    assertThat(elsewhere).isNotEmpty().noneMatch(request -> request.contains("Authorization"));
    assertFails(at("/basic", "").replace("${KEY}", "wrong"), "401", "goto: /");
  }

  private void assertFails(String settings, String message, String... requirements) {
    assertThatThrownBy(() -> reviewWith(settings, requirements))
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            JobFailure.class,
            failure ->
                assertThat(failure.failureClass())
                    .isEqualTo(FailureClass.FAILURE_CLASS_LOGIN_FAILED));
  }
}
