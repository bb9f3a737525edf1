package dev.postern.agent.browser.user;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.postern.agent.browser.driver.Scripts;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What a page has to do with signing in. Each selector is empty if there is no such element.
 *
 * @param opener leads to the form, on a page that shows none
 * @param submit empty if Enter does the same
 * @param disabled whether the form's button is
 * @param hasSignOut also if it is in a closed menu
 */
public record LoginPage(
    String username,
    String password,
    String opener,
    String submit,
    boolean disabled,
    boolean hasPassword,
    boolean hasLoginForm,
    boolean asksForCode,
    boolean showsSignIn,
    boolean showsSignOut,
    boolean hasSignOut) {
  static final Pattern SIGN_IN =
      words(
          "(log|sign)[ _-]?(in|on)|anmeld(en|ung)|einloggen|se connecter|connexion|iniciar sesi[oó]n|acceder|entrar|accedi|inloggen|logg?a? inn?|zaloguj|giriş|войти|вход",
          "ログイン|サインイン|登录|登入|로그인");
  static final Pattern SIGN_OUT =
      words(
          "(log|sign)[ _-]?(out|off)|abmelden|ausloggen|d[eé]connexion|d[eé]connecter|cerrar sesi[oó]n|sair|esci|uitloggen|logg?a? ut|wyloguj|çıkış|выйти|выход",
          "ログアウト|サインアウト|退出|登出|로그아웃");
  static final Pattern SIGN_UP =
      words(
          "sign[ _-]?up|regist(er|ration|rieren|rarse|rati|reren|rera?)|kayıt ol|create (an |your )?account|join|s.inscrire|inscription|cadastrar|zarejestruj|(за)?регистр\\p{L}+",
          "登録|注册|註冊|회원가입");

  private static final String SCRIPT = Scripts.read(LoginPage.class, "login.js");
  private static final String PARTS =
      "input, button, a, [onclick], [role=button], [role=link], [role=tab], [role=menuitem]";

  /** Java and JavaScript read it alike. {@code unspaced} are of scripts that mark no word's end. */
  private static Pattern words(String spaced, String unspaced) {
    return Pattern.compile(
        "(?<!\\p{L})(" + spaced + ")(?!\\p{L})|" + unspaced,
        Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);
  }

  public static LoginPage of(Page page) {
    return of(page.locator(PARTS));
  }

  public static LoginPage inFrame(Page page, String frame) {
    return of(page.frameLocator(frame).locator(PARTS));
  }

  private static LoginPage of(Locator parts) {
    Object found =
        parts.evaluateAll(
            SCRIPT, List.of(SIGN_IN.pattern(), SIGN_OUT.pattern(), SIGN_UP.pattern()));
    return requireNonNull(new Gson().fromJson(String.valueOf(found), LoginPage.class));
  }

  /** A page for changing a password has such a field too, but it also has a sign-out control. */
  public boolean asksForPassword() {
    return hasPassword && !showsSignOut;
  }

  /** With the route of an application that keeps it in the fragment, and with no query. */
  public static String withoutQuery(String url) {
    return url.replaceAll("\\?[^#]*", "").replaceFirst("#(?![/!]).*", "");
  }
}
