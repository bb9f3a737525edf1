package dev.postern.support.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.postern.support.Statuses;
import dev.postern.support.page.Pages;
import io.grpc.StatusRuntimeException;
import io.javalin.http.Context;
import java.security.MessageDigest;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** What the console and the dashboard both do for a browser. */
public final class WebPages {
  /** For bytes that a branch made, so that they can never run as the server's origin. */
  public static final String INERT = "sandbox; default-src 'none'";

  /** A path and a query, with nothing that a browser could read as another site. */
  private static final Pattern OWN_PAGE =
      Pattern.compile("/(?!/|sign-)[\\w./-]{0,200}(?:\\?[\\w.=&%+*-]{0,1000})?");

  private WebPages() {}

  /**
   * The page to open after a sign-in: {@code wanted} if it is one of this server's, or else the
   * first page.
   */
  public static String ownPage(String wanted) {
    return OWN_PAGE.matcher(wanted).matches() ? wanted : "/";
  }

  /** The path and query that were asked for. */
  public static String address(Context context) {
    return context.path() + (context.queryString() == null ? "" : "?" + context.queryString());
  }

  /** The prefix keeps a site on a neighbouring host name from setting the cookie. */
  public static String cookieName(String name, boolean secure) {
    return secure ? "__Host-" + name : name;
  }

  /** Lax, so that a link in a check run opens signed in. No GET may change anything. */
  public static void setCookie(Context context, String name, String value, boolean secure) {
    context
        .res()
        .addHeader(
            "Set-Cookie",
            name + "=" + value + "; Path=/; HttpOnly; SameSite=Lax" + (secure ? "; Secure" : ""));
  }

  public static void page(Context context, String template, Map<String, Object> parameters) {
    html(context, Pages.render(template, parameters));
  }

  public static void html(Context context, String page) {
    context.contentType("text/html; charset=utf-8").result(page.getBytes(UTF_8));
  }

  /** Before a sign-in there is no form key, so this relies on the Sec-Fetch-Site header. */
  public static void requireOwnOrigin(Context context) {
    if (!Set.of("same-origin", "none")
        .contains(requireNonNullElse(context.header("Sec-Fetch-Site"), "none"))) {
      throw forged();
    }
  }

  /** Throws for a POST without the key that each of the server's own forms carries. */
  public static void requireFormKey(Context context, String key) {
    if (context.req().getMethod().equals("POST")
        && !MessageDigest.isEqual(key.getBytes(UTF_8), field(context, "key").getBytes(UTF_8))) {
      throw forged();
    }
  }

  /** With the line ends that were typed, which a browser sends as CRLF. */
  public static String field(Context context, String name) {
    return requireNonNullElse(context.formParam(name), "").replace("\r\n", "\n");
  }

  private static StatusRuntimeException forged() {
    return Statuses.denied("the form did not come from this site; load the page again");
  }
}
