package dev.postern.agent.browser.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.Request;
import com.microsoft.playwright.Response;
import com.microsoft.playwright.options.HttpCredentials;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.Interception;
import dev.postern.agent.browser.page.Elements;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.steps.Actions;
import dev.postern.agent.browser.steps.Descriptions;
import dev.postern.agent.browser.user.Credentials;
import dev.postern.agent.browser.user.LoginPage;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.agent.browser.user.StorageState;
import dev.postern.proto.Element;
import dev.postern.proto.LoginForm;
import dev.postern.support.job.Origins;
import java.net.URLDecoder;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Fills in a login page, as one form or as the user name first and the password after it. */
final class FormLogin {
  private static final String FRAMES =
      "frames => frames.flatMap((frame, index) => frame.contentDocument && frame.checkVisibility() ? [index + 1] : [])";
  private static final String STORED =
      """
      () => Object.entries({ local: localStorage, session: sessionStorage })
        .flatMap(([kind, items]) => Object.entries(items).map(([key, value]) => [`${kind} ${key}`, value]))
      """;

  /**
   * How a login ended, with nothing that differs between two which went alike.
   *
   * @param changed the cookies and keys that it has set
   */
  record Outcome(LoginIndicators indicators, Set<String> changed) {
    boolean isPlainlySignedIn() {
      return indicators.showOnlySignOut() && !changed.isEmpty();
    }
  }

  /** What a login has left. */
  record Result(Credentials credentials, Outcome outcome) {}

  private final RequirementRun run;
  private final Tab tab;
  private final AppUnderTest app;
  private final List<String> origins;
  private final LoginForm form;
  private final LoginForm written;
  private final Actions actions;
  private final Set<String> blocked = new TreeSet<>();
  private final Set<StorageState.Item> before = new HashSet<>();

  /** The requests with the password that have had no answer. */
  private final Set<Request> unanswered = new HashSet<>();

  /** The status of the latest that has had one, or 0. */
  private int answer;

  /** The address that has asked for HTTP authentication. */
  private Optional<String> challenger = Optional.empty();

  /** The selector of the frame that has the form, or empty. */
  private String frame = "";

  private boolean typed;

  /** Until the password is accepted. A short one may turn up in later requests by chance. */
  private boolean sending;

  /** {@code origins} are those that may be given the credentials. */
  FormLogin(RequirementRun run, List<String> origins, LoginForm form, LoginForm written) {
    this.run = run;

    this.origins = origins;
    this.form = form;
    this.written = written;
    tab = run.tab();
    app = tab.app();
    actions = new Actions(run, () -> {});
  }

  /** Throws if the page refuses plainly. Whether any other login has worked is still to be seen. */
  Result run() throws StepFailure {
    app.seen().password(form.getPassword());
    watch(tab.page());
    try {
      run.user().goTo(app.url(form.hasPath() ? form.getPath() : "/"));
    } catch (PlaywrightException e) {
      // A browser that cannot show its prompt may give the page up.
      if (challenger.isEmpty()) {
        throw e;
      }
    }
    if (challenger.isPresent()) {
      return answerPrompt(challenger.get());
    }
    openForm();
    if (form.hasUsername()) {
      Element username = awaitField("user name", form.getUsernameField(), LoginPage::username);
      actions.fill(username, username, form.getUsername());
      if (tab.ask(() -> field(form.getPasswordField(), LoginPage::password)).isEmpty()) {
        submit(username);
      }
    }
    Element password = awaitField("password", form.getPasswordField(), LoginPage::password);
    noteState();
    actions.fill(password, password, form.getPassword());
    sending = true;
    submit(password);
    boolean left = tab.holds(() -> !blocked.isEmpty() || (unanswered.isEmpty() && !asksAgain()));
    tab.settle();
    // Analytics are blocked too, which harms no login that has worked.
    if (!left || tab.page().url().startsWith("chrome-error:") || !tab.holds(() -> !asksAgain())) {
      throw failure(answer >= 400 ? "" : "It still asks for a password. ");
    }
    // An identity provider sends the browser back when it has done.
    var _ = tab.holds(() -> Origins.of(tab.page().url()).equals(app.origin()));
    tab.settle();
    return result();
  }

  /** Once the page has done what it does by itself, such as going on after a timer. */
  Result resultAtRest() throws StepFailure {
    if (challenger.isPresent()) {
      return answerPrompt(challenger.get());
    }
    tab.awaitIdle();
    return result();
  }

  private Result result() throws StepFailure {
    // A page may ask for a new CSRF token and send the password again.
    if (answer >= 400 && !tab.holds(() -> answer < 400)) {
      throw failure("");
    }
    LoginIndicators indicators = indicators();
    if (indicators.asksForCode()) {
      throw failure("It asks for a one-time code. Use an account with none, or a command. ");
    }
    StorageState state = run.user().storageState();
    return new Result(
        Credentials.of(state, origins),
        new Outcome(
            indicators,
            state.items().stream()
                .filter(item -> !before.contains(item))
                .map(StorageState.Item::place)
                .collect(Collectors.toSet())));
  }

  LoginIndicators indicators() throws StepFailure {
    return tab.awaitAnswer(() -> Optional.of(LoginIndicators.of(tab, form.getUsername())))
        .orElseThrow(() -> StepFailure.unmet("The page keeps loading anew."));
  }

  /** With all that is known of why. */
  StepFailure failure(String why) throws StepFailure {
    int status = Math.max(answer, tab.status());
    return StepFailure.unmet(
        (blocked.isEmpty()
                ? ""
                : "The page sends data to "
                    + String.join(" and ", blocked)
                    + ", which auth.origins does not list. ")
            + (status >= 400 ? "The answer was " + status + ". " : "")
            + why
            + new Descriptions(run).pageText());
  }

  private Result answerPrompt(String url) throws StepFailure {
    String origin = Origins.of(url);
    requireListed("prompt for the password", origin);
    return new Result(
        Credentials.of(new StorageState(new JsonObject(), Map.of()), origins)
            .with(new HttpCredentials(form.getUsername(), form.getPassword()).setOrigin(origin)),
        new Outcome(LoginIndicators.ofError(url), Set.of()));
  }

  /** Waits for the form. One in a dialog or behind a tab takes a click. */
  private void openForm() throws StepFailure {
    if (form.hasUsernameField() || form.hasPasswordField()) {
      return;
    }
    var _ =
        tab.holds(() -> {
          LoginPage page = findForm();
          return !(page.password() + page.username() + page.opener()).isEmpty();
        });
    String opener = tab.ask(this::read).opener();
    if (!opener.isEmpty()) {
      actions.click(element(opener), element(opener));
      var _ = tab.holds(() -> findForm().opener().isEmpty());
    }
  }

  /** Looks in the frames of the page's own origin too. */
  private LoginPage findForm() {
    frame = "";
    LoginPage page = read();
    if (page.password().isEmpty() && tab.frames().size() > 1) {
      for (Object number :
          (List<?>) requireNonNull(tab.page().locator("iframe").evaluateAll(FRAMES))) {
        String selector = ":nth-match(iframe, " + number + ")";
        LoginPage inner = LoginPage.inFrame(tab.page(), selector);
        if (!inner.password().isEmpty()) {
          frame = selector;
          return inner;
        }
      }
    }
    return page;
  }

  private LoginPage read() {
    return frame.isEmpty() ? LoginPage.of(tab.page()) : LoginPage.inFrame(tab.page(), frame);
  }

  private Element element(String selector) {
    Element.Builder element = Element.newBuilder().setSelector(selector);
    return (frame.isEmpty() ? element : element.setFrame(frame)).build();
  }

  /** The one that is named, if one is, or else the one that is found. */
  private Optional<Element> field(Element named, Function<LoginPage, String> found)
      throws StepFailure {
    return named.equals(Element.getDefaultInstance())
        ? Optional.of(found.apply(findForm())).filter(text -> !text.isEmpty()).map(this::element)
        : visible(named).count() > 0 ? Optional.of(named) : Optional.empty();
  }

  private Locator visible(Element element) throws StepFailure {
    return Elements.visible(Elements.locate(tab.page(), element));
  }

  private boolean asksAgain() throws StepFailure {
    return form.hasPasswordField()
        ? visible(form.getPasswordField()).count() > 0
        : findForm().asksForPassword();
  }

  /** The field, once it is there and may be typed into. */
  private Element awaitField(String what, Element named, Function<LoginPage, String> found)
      throws StepFailure {
    Element field = tab.awaitAnswer(() -> field(named, found)).orElse(null);
    if (field == null) {
      throw failure("There is no field for the " + what + ". ");
    }
    // Against autofill, some fields are read-only until they have the focus.
    requireListed(
        "field for the " + what,
        tab.ask(() ->
            String.valueOf(
                visible(field)
                    .first()
                    .evaluate("field => (field.readOnly && field.focus(), self.origin)"))));
    typed = true;
    return field;
  }

  private void requireListed(String what, String origin) throws StepFailure {
    if (!origins.contains(origin)) {
      throw StepFailure.unmet(
          "The "
              + what
              + " is at "
              + origin
              + ", which auth.origins does not list. Nothing was typed there.");
    }
  }

  private void noteState() throws StepFailure {
    run.user()
        .context()
        .cookies()
        .forEach(each -> before.add(new StorageState.Item("cookie " + each.name, each.value)));
    for (Object each : (List<?>) tab.ask(() -> requireNonNull(tab.page().evaluate(STORED)))) {
      List<?> pair = (List<?>) each;
      before.add(
          new StorageState.Item(String.valueOf(pair.getFirst()), String.valueOf(pair.getLast())));
    }
  }

  private void submit(Element field) throws StepFailure {
    if (form.hasSubmit()) {
      actions.click(form.getSubmit(), written.getSubmit());
      return;
    }
    // The form that was found unaided may not be the one whose field is named.
    Optional<Element> button =
        form.hasUsernameField() || form.hasPasswordField()
            ? Optional.empty()
            : tab.awaitAnswer(() -> Optional.of(read()).filter(page -> !page.disabled()))
                .map(LoginPage::submit)
                .filter(selector -> !selector.isEmpty())
                .map(this::element);
    if (button.isPresent()) {
      actions.click(button.get(), button.get());
    } else {
      actions.press(field, field, "Enter");
    }
  }

  private void watch(Page page) {
    Interception.start(
        page,
        List.of("*"),
        request -> Optional.of(Map.<String, String>of()).filter(_ -> mayLeave(request)));
    page.onRequest(request -> {
      byte[] body = request.postDataBuffer();
      if (sending
          && body != null
          && origins.contains(Origins.of(request.url()))
          && hasPassword(new String(body, UTF_8))) {
        unanswered.add(request);
      }
    });
    page.onRequestFailed(unanswered::remove);
    page.onResponse(this::answered);
  }

  private void answered(Response response) {
    if (unanswered.remove(response.request())) {
      answer = response.status();
      // These two send the password on.
      sending = answer >= 400 || answer == 307 || answer == 308;
      if (!sending) {
        unanswered.clear();
      }
    }
    if (!typed
        && response.status() == 401
        && response.request().isNavigationRequest()
        && response.frame().parentFrame() == null
        && response
            .headers()
            .getOrDefault("www-authenticate", "")
            .matches("(?is)(.*[,\\n] *)?(basic|digest)\\b.*")) {
      challenger = Optional.of(response.url());
    }
  }

  private boolean hasPassword(String text) {
    String password = form.getPassword();
    String quoted = new JsonPrimitive(password).toString();
    return text.contains(password)
        || text.contains(quoted)
        || URLDecoder.decode(text.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8)
            .contains(password);
  }

  /**
   * Once something is typed, another origin gets no request with a body, and no URL with the
   * password.
   */
  private boolean mayLeave(JsonObject request) {
    String url = request.get("url").getAsString();
    if (typed
        && (request.has("hasPostData") || hasPassword(url))
        && !origins.contains(Origins.of(url))) {
      blocked.add(Origins.of(url));
      return false;
    }
    return true;
  }
}
