package dev.postern.agent.browser;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.gson.JsonObject;
import com.microsoft.playwright.Locator;
import dev.postern.proto.Element;
import dev.postern.proto.LoginForm;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Fills in a login page, as one form or as the user name first and the password after it. */
final class FormLogin {
  private static final Element USERNAME =
      first(
          "input:is([autocomplete~=username], [type=email], [type=text], [type=tel], :not([type])):not([name*=search i], [name=q], [readonly])");
  private static final Element PASSWORD = first(Camera.PASSWORD_FIELDS);

  private final Visit visit;
  private final Site site;
  private final List<String> origins;
  private final Actions actions;
  private final Set<String> blocked = new TreeSet<>();
  private boolean typed;

  /** {@code origins} are those that may be given the credentials. */
  FormLogin(Visit visit, Site site, List<String> origins) {
    this.visit = visit;
    this.site = site;
    this.origins = origins;
    actions = new Actions(visit, site);
  }

  private static Element first(String selector) {
    return Element.newBuilder().setSelector(selector + " >> visible=true").setNth(1).build();
  }

  /** Returns the session storage that the login left. */
  Map<String, String> run(LoginForm form, LoginForm written) throws StepFailure {
    Tab tab = visit.tab();
    site.seen().password(form.getPassword());
    new DevTools(tab.page())
        .intercept(
            List.of("*"),
            request ->
                Optional.of(Map.<String, String>of())
                    .filter(_ -> mayLeave(request, form.getPassword())));
    visit.visitor().goTo(site.url(form.hasPath() ? form.getPath() : "/"));
    Element password = form.hasPasswordField() ? form.getPasswordField() : PASSWORD;
    Locator asked = Elements.visible(Elements.locate(tab.page(), password));
    if (form.hasUsername()) {
      Element username = form.hasUsernameField() ? form.getUsernameField() : USERNAME;
      type(username, "user name", form.getUsername());
      if (tab.ask(asked::count) == 0) {
        submit(form, written, username);
      }
    }
    type(password, "password", form.getPassword());
    submit(form, written, password);
    boolean left = tab.holds(() -> !blocked.isEmpty() || asked.count() == 0);
    tab.settle();
    // Analytics are blocked too, which harms no login that has worked.
    if (!left
        || tab.status() >= 400
        || tab.page().url().startsWith("chrome-error:")
        || !tab.holds(() -> asked.count() == 0)) {
      throw StepFailure.unmet(
          (blocked.isEmpty()
                  ? ""
                  : "The page sends data to "
                      + String.join(" and ", blocked)
                      + ", which auth.origins does not list. ")
              + (tab.status() >= 400
                  ? "The answer was " + tab.status() + ". "
                  : "It still asks for a password. ")
              + new Descriptions(visit, site).pageText());
    }
    // An identity provider sends the browser back when it has done.
    var _ = tab.holds(() -> Site.originOf(tab.page().url()).equals(site.origin()));
    tab.settle();
    Map<String, String> session = new HashMap<>();
    ((Map<?, ?>)
            tab.ask(() ->
                requireNonNull(
                    tab.page()
                        .evaluate(
                            "origin => location.origin === origin ? { ...sessionStorage } : {}",
                            site.origin()))))
        .forEach((key, value) -> session.put(String.valueOf(key), String.valueOf(value)));
    return session;
  }

  private void type(Element field, String what, String value) throws StepFailure {
    Tab tab = visit.tab();
    Locator visible = Elements.visible(Elements.locate(tab.page(), field));
    if (!tab.holds(() -> visible.count() > 0)) {
      throw StepFailure.unmet(
          "There is no field for the " + what + ". " + new Descriptions(visit, site).pageText());
    }
    String origin = tab.ask(() -> String.valueOf(visible.first().evaluate("() => self.origin")));
    if (!origins.contains(origin)) {
      throw StepFailure.unmet(
          "The field for the "
              + what
              + " is at "
              + origin
              + ", which auth.origins does not list. Nothing was typed there.");
    }
    typed = true;
    actions.fill(field, field, value);
  }

  private void submit(LoginForm form, LoginForm written, Element field) throws StepFailure {
    if (form.hasSubmit()) {
      actions.act(form.getSubmit(), written.getSubmit(), "click", Locator::click);
    } else {
      actions.act(field, field, "press Enter in", element -> element.press("Enter"));
    }
  }

  /**
   * Once something is typed, another origin gets no request with a body, and no URL with the
   * password.
   */
  private boolean mayLeave(JsonObject request, String password) {
    String url = request.get("url").getAsString();
    boolean carries =
        request.has("hasPostData")
            || URLDecoder.decode(url.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8)
                .contains(password)
            || url.contains(password);
    if (typed && carries && !origins.contains(Site.originOf(url))) {
      blocked.add(Site.originOf(url));
      return false;
    }
    return true;
  }
}
