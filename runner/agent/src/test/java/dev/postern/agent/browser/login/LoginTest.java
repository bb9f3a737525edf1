package dev.postern.agent.browser.login;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import dev.postern.agent.browser.review.InBrowser;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The four ways in, and where credentials may go. */
class LoginTest extends InBrowser {
  private static final String FORM =
      "<form method=post action='%s'><input type=search><input name=user><input type=password name=password><button>Sign in</button></form>";
  private static final String ADA = "auth: {form: {path: %s, username: ada, password: '%s'}%s}";

  @Override
  protected Reply reply(String path, HttpExchange exchange, String body) {
    String headers = exchange.getRequestHeaders().entrySet().toString();
    return switch (path) {
      case "/login" ->
          body.isEmpty()
              ? new Reply(200, FORM.formatted("/login"))
              : body.endsWith("password=s3cr3t+%28value%29")
                  ? new Reply(
                      303, "", "Location", "OWN/callback?" + body.replaceAll("user=|&.*", ""))
                  : new Reply(200, "Wrong password" + FORM.formatted("/login"));
      case "/callback" ->
          new Reply(
              303,
              "",
              "Location",
              "/",
              "Set-Cookie",
              "sid=session-of-" + exchange.getRequestURI().getQuery() + "; HttpOnly");
      case "/steps" ->
          new Reply(
              200,
              "<form action=/login method=post onsubmit=\"if (!this.password) { this.insertAdjacentHTML('beforeend', '<input type=password name=password><button>Go</button>'); return false }\"><input name=user></form>");
      case "/sso" -> new Reply(302, "", "Location", "OTHER/login");
      case "/leaks" -> new Reply(200, FORM.formatted("/forwards"));
      case "/forwards" -> new Reply(307, "", "Location", "OTHER/login");
      case "/public" ->
          new Reply(
              200,
              "<script>document.write('Stored ' + localStorage.token + ' ' + sessionStorage.tab); sessionStorage.clear()</script>");
      default ->
          headers.contains("session-of-")
              ? new Reply(
                  200,
                  "Hello "
                      + headers.replaceAll("(?s).*session-of-(\\w+).*", "$1")
                      + "<img src=/sso><img src=OTHER/pixel>")
              : new Reply(401, "Who?");
    };
  }

  @Test
  void aFormSignsEachUserInAndIsNotRecorded() throws Exception {
    assertAllMet(
        reviewWith(
            ADA.formatted("/login", "${KEY}", ", verify: [expect: {text: Hello}]")
                + "\nusers: {bob: {form: {path: /steps, username: bob, password: '${KEY}'}}}\nrecord: [har]",
            "expect: {text: Hello ada}, request: {path: /, contains: ada}, user: bob, expect: {text: Hello bob}, user: guest, goto: {path: /, status: 401}, expect: {text: 'Who?'}"));
    assertThat(seen.all()).contains("session-of-ada", "session-of-bob");
    assertThat(files.resolve("requirement-1.har")).content().doesNotContain("s3cr3t");
  }

  @Test
  void anIdentityProviderThatIsListedMayHaveThePassword() throws Exception {
    assertAllMet(
        reviewWith(
            ADA.formatted("/sso", "${KEY}", ", origins: ['OTHER']"), "expect: {text: Hello ada}"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "token: session-of-ada",
        "token: {header: X-Key, value: session-of-ada}",
        "token: {cookie: sid, value: session-of-ada}",
        "command: mint"
      })
  void aTokenGoesOnlyToItsOriginEvenThroughARedirect(String auth) throws Exception {
    printed =
        "> app@1.0.0 mint\n{\"cookies\": [{\"name\": \"sid\", \"value\": \"session-of-ada\"}]}\n";
    assertAllMet(
        reviewWith(
            "auth: {" + auth + "}\nchecks: {accessibility: off}",
            "expect: {text: Hello ada}, request: {path: /, contains: Hello ada}, request: /sso"));
    assertThat(elsewhere)
        .hasSizeGreaterThanOrEqualTo(3)
        .noneMatch(request -> request.contains("session-of-ada"));
    assertThat(seen.all()).contains("session-of-ada");
  }

  @Test
  void storageIsThereForTheFirstPageAndThenIsTheApplications() throws Exception {
    assertAllMet(
        reviewWith(
            "auth: {storage: {local: {token: '${WORD}'}, session: {tab: first}}}",
            "goto: /public, expect: {text: Stored green tea first}, reload, expect: {text: Stored green tea undefined}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          form: {path: /login, username: ada, password: wrong} | It still asks for a password. The page /login shows: Wrong password
          form: {path: /public, password: wrong} | There is no field for the password
          form: {path: /sso, username: ada, password: '${KEY}'} | which auth.origins does not list. Nothing was typed there.
          form: {path: /leaks, username: ada, password: '${KEY}'} | The page sends data to http://127.0.0.1
          form: {password: '${ABSENT}'} | The job has no variable ABSENT
          token: expired | The first page, /, answered 401
          token: session-of-ada, verify: [expect: {text: Admin}] | Step 1 of verify: Expected a visible element
          command: mint | a cookie for bank.example, which is neither
          """)
  void aFailedLoginHasItsOwnClass(String auth, String message) {
    printed =
        "{\"cookies\": [{\"name\": \"sid\", \"value\": \"x\", \"domain\": \"bank.example\"}]}";
    assertThatThrownBy(() -> reviewWith("auth: {" + auth + "}", "expect: {text: Hello}"))
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            JobFailure.class,
            failure ->
                assertThat(failure.failureClass())
                    .isEqualTo(FailureClass.FAILURE_CLASS_LOGIN_FAILED));
    assertThat(elsewhere).noneMatch(request -> request.contains("s3cr3t"));
  }
}
