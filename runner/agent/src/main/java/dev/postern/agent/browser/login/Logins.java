package dev.postern.agent.browser.login;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.app.RunningApp;
import dev.postern.agent.app.Shim;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.access.Variables;
import dev.postern.agent.browser.driver.JsonValues;
import dev.postern.agent.browser.driver.PlaywrightErrors;
import dev.postern.agent.browser.evidence.Evidence;
import dev.postern.agent.browser.user.Credentials;
import dev.postern.agent.browser.user.StorageState;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.Auth;
import dev.postern.proto.LoginForm;
import dev.postern.proto.SessionToken;
import dev.postern.proto.Settings;
import dev.postern.proto.WebStorage;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Origins;
import dev.postern.support.job.StepRules;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Signs users in. It does so anew for each requirement, since one may sign out, and nothing of it
 * is recorded.
 */
public final class Logins {
  private static final Duration COMMAND_LIMIT = Duration.ofMinutes(2);
  private static final int MAX_STATE_BYTES = 1 << 20;

  private final UnrecordedRuns runs;
  private final AppUnderTest app;
  private final RunningApp application;

  /** Cookies expire by the browser's clock, which is the system's. */
  private final InstantSource clock = InstantSource.system();

  private final Set<String> signedIn = new HashSet<>();
  private final Map<String, FormProof> forms = new HashMap<>();

  /** A part of a login. */
  private interface Work<T> {
    T run() throws StepFailure, JobFailure, IOException;
  }

  public Logins(
      Browser browser, Settings settings, RunningApp application, Evidence evidence, PhaseLog log) {
    this.application = application;
    app = evidence.app();
    runs = new UnrecordedRuns(browser, settings, evidence, log);
  }

  /** Whatever goes wrong in it, or runs out of time, is no requirement's verdict. */
  private <T> T asLogin(String user, String before, Work<T> work) throws JobFailure, IOException {
    try {
      return work.run();
    } catch (StepFailure e) {
      throw Credentials.loginFailure(user, before + e.detail(), e.reason());
    } catch (PlaywrightException e) {
      if (!runs.browser().isConnected()) {
        throw e;
      }
      throw Credentials.loginFailure(user, before + PlaywrightErrors.summary(e), "");
    }
  }

  /** A user whom the settings do not describe is anonymous. */
  public Credentials of(String user) throws JobFailure, IOException {
    Auth written =
        user.equals(StepRules.FIRST)
            ? runs.settings().getAuth()
            : runs.settings().getUsersOrDefault(user, Auth.getDefaultInstance());
    return asLogin(user, "", () -> signIn(user, written));
  }

  private Credentials signIn(String user, Auth written)
      throws StepFailure, JobFailure, IOException {
    Variables variables = app.access().ofLogin(user);
    Auth auth = variables.expand(written);
    List<String> origins =
        Stream.concat(Stream.of(app.origin()), auth.getOriginsList().stream().map(Origins::of))
            .distinct()
            .toList();
    LoginProof proof = new LoginProof(runs, variables, user);
    Credentials credentials =
        switch (auth.getWayCase()) {
          case WAY_NOT_SET -> Credentials.NONE;
          case TOKEN -> given(token(auth.getToken(), origins), written, proof);
          case STORAGE -> given(storage(auth.getStorage(), origins), written, proof);
          case COMMAND -> given(stored(printed(auth.getCommand()), origins), written, proof);
          case FORM -> form(auth.getForm(), written, origins, proof);
        };
    if (!credentials.equals(Credentials.NONE) && signedIn.add(user)) {
      String way = Ascii.toLowerCase(auth.getWayCase().name());
      runs.log().note("Signed in as " + user + ", by " + way + ".");
    }
    return credentials;
  }

  /** Of credentials that came from outside the browser, only verify can show that they work. */
  private Credentials given(Credentials credentials, Auth written, LoginProof proof)
      throws StepFailure, JobFailure, IOException {
    String user = proof.user();
    if (written.getVerifyCount() == 0) {
      return credentials.with(
          new Credentials.LoginStatus(
              false,
              sign -> {
                throw Credentials.loginFailure(
                    user,
                    sign + " If that is right for this user, give verify steps to go by instead.",
                    "");
              }));
    }
    Credentials left =
        signedIn.contains(user)
            ? credentials
            : proof.verify(credentials, written.getVerifyList(), true);
    // Values that are written down are the same for each requirement.
    Credentials result = written.hasCommand() ? left : credentials;
    return provenBy(result, user, () -> proof.verify(result, written.getVerifyList(), true));
  }

  private Credentials provenBy(Credentials credentials, String user, Work<Credentials> proof) {
    return credentials.with(
        new Credentials.LoginStatus(
            true,
            sign -> {
              var _ = asLogin(user, sign + " ", proof);
            }));
  }

  private Credentials form(LoginForm form, Auth written, List<String> origins, LoginProof proof)
      throws StepFailure, JobFailure, IOException {
    FormProof ofUser =
        forms.computeIfAbsent(
            proof.user(), _ -> new FormProof(proof, written.getVerifyList(), form.getUsername()));
    FormLogin.Result result =
        runs.run(
            proof.user(),
            Credentials.NONE,
            run -> ofUser.run(new FormLogin(run, origins, form, written.getForm()), run));
    return provenBy(result.credentials(), proof.user(), () -> ofUser.again(result).credentials());
  }

  private Credentials token(SessionToken token, List<String> origins) throws StepFailure {
    String value = token.getValue().strip();
    app.seen().password(value.replaceFirst("^\\w+ +", ""));
    if (token.hasCookie()) {
      return stored(
          Map.of(
              "cookies",
              origins.stream()
                  .map(origin -> Map.of("name", token.getCookie(), "value", value, "url", origin))
                  .toList()),
          origins);
    }
    if (!CharMatcher.inRange(' ', '~').matchesAllOf(value)) {
      throw StepFailure.unmet(
          "The token holds a line break or another character that no header can.");
    }
    return Credentials.ofHeaders(
        token.hasHeader()
            ? Map.of(token.getHeader(), value)
            : Map.of("Authorization", value.contains(" ") ? value : "Bearer " + value),
        origins);
  }

  private Credentials storage(WebStorage storage, List<String> origins) throws StepFailure {
    return stored(
        Map.of(
            "origins",
            List.of(
                Map.of(
                    "localStorage",
                    JsonValues.nameValuePairs(storage.getLocalMap()),
                    "sessionStorage",
                    JsonValues.nameValuePairs(storage.getSessionMap())))),
        origins);
  }

  private JsonElement printed(String command) throws StepFailure, JobFailure, IOException {
    Shim.Printed printed;
    try {
      printed = application.capture(command, app.origin(), COMMAND_LIMIT, MAX_STATE_BYTES);
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
    int code =
        printed
            .code()
            .orElseThrow(() ->
                StepFailure.unmet(
                    "Its command took more than 2 minutes, or printed more than 1 MiB."));
    if (code != 0) {
      throw StepFailure.unmet(
          "Its command exited with code "
              + code
              + ". What it wrote to standard error is in start.log.");
    }
    return StorageState.printedIn(printed.output().toStringUtf8())
        .orElseThrow(() ->
            StepFailure.unmet(
                "Its command printed no browser state, such as {\"cookies\": [{\"name\": \"sid\", \"value\": \"…\"}]}."));
  }

  private Credentials stored(Object given, List<String> origins) throws StepFailure {
    // Before it is checked, so that what is refused is masked too.
    new StorageState(new Gson().toJsonTree(given), Map.of()).noteSecrets(app.seen());
    StorageState state = StorageState.checked(given, origins, clock.instant());
    state.noteSecrets(app.seen());
    return Credentials.of(state, origins);
  }
}
