package dev.postern.agent.browser.login;

import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.user.LoginPage;
import java.util.regex.Pattern;

/**
 * What signing in changes on a page. The page's text as a whole would not do: a refusal adds a
 * message to it, and a clock changes it.
 *
 * @param named whether the page shows the user's name
 */
record LoginIndicators(
    String url,
    boolean isError,
    boolean asksForPassword,
    boolean asksForCode,
    boolean showsSignIn,
    boolean showsSignOut,
    boolean hasSignOut,
    boolean named) {

  static LoginIndicators of(Tab tab, String username) {
    LoginPage page = LoginPage.of(tab.page());
    String name = username.replaceFirst("@.*", "");
    return new LoginIndicators(
        LoginPage.withoutQuery(tab.page().url()),
        tab.status() >= 400 || !tab.page().url().startsWith("http"),
        page.asksForPassword(),
        page.asksForCode() && !page.showsSignOut(),
        page.showsSignIn(),
        page.showsSignOut(),
        page.hasSignOut(),
        !name.isEmpty()
            && Pattern.compile("(?iu)(?<!\\p{L})" + Pattern.quote(name) + "(?!\\p{L})")
                .matcher(String.valueOf(tab.page().evaluate("document.body?.innerText ?? ''")))
                .find());
  }

  static LoginIndicators ofError(String url) {
    return new LoginIndicators(url, true, false, false, false, false, false, false);
  }

  boolean showOnlySignOut() {
    return showsSignOut && !showsSignIn && !isError;
  }

  /** {@code anonymous} are of the same address, for someone who has not signed in. */
  boolean areSignedInBeside(LoginIndicators anonymous) {
    return !isError
        && !asksForPassword
        && !asksForCode
        && (anonymous.isError
            || anonymous.asksForPassword
            || (!anonymous.url.equals(url) && !showsSignIn)
            || (anonymous.showsSignIn && !showsSignIn)
            || (hasSignOut && !anonymous.hasSignOut)
            || (named && !anonymous.named && !showsSignIn));
  }
}
