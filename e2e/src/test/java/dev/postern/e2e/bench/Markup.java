package dev.postern.e2e.bench;

import java.util.List;
import java.util.regex.Matcher;

/**
 * How a stack's page is written, so that one panel can be put on each.
 *
 * @param expression a format that shows a value
 * @param attributes for an element whose text differs between the server and the browser
 */
record Markup(String file, String expression, String attributes, Language language) {
  enum Language {
    BROWSER,
    SERVER,
    PYTHON,
    ANGULAR
  }

  private static final String CLOCK = "new Date().toISOString()";
  private static final String MINUTE = "new Date().toTimeString().slice(0, 5)";
  private static final String NUMBER = "Math.round(Math.random() ** 3 * 99999)";
  private static final String TOKEN = "Math.random().toString(36).slice(2)";
  private static final String LOG = "console.error(\"The chart has no data\")";

  static Markup of(Stack stack) {
    return switch (stack.name()) {
      case "vite-vue", "nuxt" ->
          new Markup(stack.file(), "{{ %s }}", " data-allow-mismatch", Language.BROWSER);
      case "vite-lit" -> new Markup(stack.file(), "${%s}", "", Language.BROWSER);
      case "next", "react-router" ->
          new Markup(stack.file(), "{%s}", " suppressHydrationWarning", Language.BROWSER);
      case "angular" -> new Markup(stack.file(), "{{ %s }}", "", Language.ANGULAR);
      case "astro" -> new Markup(stack.file(), "{%s}", "", Language.SERVER);
      case "express" -> new Markup("views/index.ejs", "<%%= %s %%>", "", Language.SERVER);
      default ->
          new Markup(
              stack.file(), "{%s}", "", stack.isPython() ? Language.PYTHON : Language.BROWSER);
    };
  }

  /**
   * Puts two clocks, two random values and two animations beside the page's button, among text that
   * stays.
   */
  String withPanel(String source) {
    List<String> values =
        switch (language) {
          case BROWSER, SERVER -> List.of(CLOCK, MINUTE, NUMBER, TOKEN);
          case ANGULAR -> List.of("clock", "minute", "amount", "token");
          case PYTHON ->
              List.of(
                  "__import__(\"datetime\").datetime.now()",
                  "__import__(\"time\").strftime(\"%H:%M\")",
                  "int(__import__(\"random\").random() ** 3 * 99999)",
                  "__import__(\"secrets\").token_urlsafe(8)");
        };
    Object[] spans =
        values.stream()
            .map(value -> "<span" + attributes + ">" + expression.formatted(value) + "</span>")
            .toArray();
    String panel =
        """
        <section aria-label="Teas"><ul><li>Sencha, 4.50</li><li>Green tea of the week</li><li>Assam</li></ul>
        <p>Open from 09:00. <a href="https://docs.example/hours" title="Hours">All hours</a></p>
        <p><span>Updated</span> %s at %s</p><p>Visitor %s has the ticket %s <i>today</i></p>
        <svg width="120" height="24"><rect width="24" height="24" fill="#146c37"></rect></svg>
        <svg width="60" height="24"><rect width="12" height="24"><animate attributeName="x" values="0;48;0" dur="1.7s" repeatCount="indefinite"></animate></rect></svg>
        <progress aria-label="Brewing"></progress><p>Thank you</p></section>
        """
            .formatted(spans)
            .replace("\n", "");
    String marked =
        source.replaceFirst(
            "(?s)<button.*?</button>", "<div>" + Matcher.quoteReplacement(panel) + "$0</div>");
    return marked.replace(
        "protected readonly count",
        "clock = %s; minute = %s; amount = %s; token = %s; log() { %s; }\n  protected readonly count"
            .formatted(CLOCK, MINUTE, NUMBER, TOKEN, LOG));
  }

  /** Markup that logs an error in the browser, and shows nothing. */
  String loggedError() {
    return switch (language) {
      case BROWSER -> expression.formatted("[" + LOG + "].join(\"\")");
      case ANGULAR -> expression.formatted("log()");
      case SERVER, PYTHON -> "<script is:inline>" + LOG + "</script>";
    };
  }
}
