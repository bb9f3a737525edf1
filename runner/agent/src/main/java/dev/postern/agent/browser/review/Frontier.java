package dev.postern.agent.browser.review;

import com.google.common.base.Splitter;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.postern.agent.browser.steps.PageUrls;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Decides which of the links seen so far is opened next. It does no I/O. */
final class Frontier {
  /**
   * {@code referrer} is the pattern of the page that has the link, and is empty for the home page.
   */
  record Link(String path, String referrer) {
    String pattern() {
      return patternOf(path);
    }
  }

  /** {@code text} is all that names the link to a person. */
  record Anchor(String path, String text) {}

  private static final int MAX_LINKS = 5000;

  /**
   * Nothing tells /posts/a-title from /docs/install, so after this many of one parent the others
   * wait.
   */
  private static final int SIBLINGS_AT_FIRST = 3;

  private static final Pattern ID =
      Pattern.compile(
          "\\d[\\d._-]*+|(?!(?:19|20)\\d\\d-)\\d++-.+|.+-(?!(?:19|20)\\d\\d$)\\d{3,}|(?=.*\\d)[\\p{XDigit}-]{8,}|(?=(?:\\D*+\\d){2})\\w{10,}");

  private static final Pattern SIGN_OUT =
      Pattern.compile(
          "(?iu)(?<!\\p{L})(?:(?:log|sign)[\\s_.-]?(?:me )?(?:out|off)|end[\\s_-]?session|sessions?/(?:end|close|destroy)|abmeld|ausloggen|d[eé]connex|d[eé]connecter"
              + "|cerrar[\\s_-]sesi|salir\\b|sair\\b|esci\\b|uitloggen|afmelden|logga[\\s_-]ut|wyloguj|выйти|выход)|退出|登出|注销|ログアウト|로그아웃");

  /** Some applications change their data on a plain link. */
  private static final String ACTION =
      "(?:(?:del|delete|remove|destroy|purge|clear|empty|unsubscribe|revoke|deactivate|toggle|complete|cancel|approve|reject"
          + "|löschen|loeschen|entfernen|supprimer|eliminar|borrar|excluir|elimina|verwijderen|usuń|удалить)(?!\\p{L})|删除|削除|삭제)";

  /**
   * A part of the address that is the action and at most one more word, or a text that starts with
   * it.
   */
  private static final Pattern ACTION_IN_PATH =
      Pattern.compile("(?iu)[/?&=](?:\\p{L}++[ _-])?" + ACTION + "(?:[ _.-]\\w++)?(?:[/?&=#]|$)");

  private static final Pattern ACTION_IN_TEXT =
      Pattern.compile("(?iu)\\P{L}*+(?:" + ACTION + "|\\p{L}++ (?:löschen|entfernen))");

  /** Of two pages of one pattern, /items/2 comes before /items/10. */
  private static final Comparator<String> BY_ID =
      Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

  private static final Pattern NOT_A_PAGE =
      Pattern.compile(
          "(?i)[^?#]*\\.(?:pdf|zip|t?gz|tar|7z|dmg|exe|msi|apk|csv|tsv|xlsx?|docx?|pptx?|epub|ics|txt|md|xml|rss|atom|json|ya?ml"
              + "|png|jpe?g|gif|webp|avif|svg|ico|mp[34]|webm|mov|wav|ogg|woff2?|ttf|css|map)(?:[?#].*)?");

  private final List<String> skipped;
  private final Set<String> patterns = new LinkedHashSet<>();
  private final Set<String> avoided = new LinkedHashSet<>();
  private final Multiset<String> parents = HashMultiset.create();
  private final Deque<Link> first = new ArrayDeque<>();
  private final Deque<Link> later = new ArrayDeque<>();

  Frontier(String home, List<String> skipped) {
    patterns.add(patternOf(home));
    this.skipped = skipped;
  }

  /** The same links in another order give the same page of each pattern. */
  void add(List<Anchor> anchors, String referrer) {
    anchors.stream()
        .filter(anchor -> mayHaveAnEffect(anchor) && avoided.size() < MAX_LINKS)
        .forEach(anchor -> avoided.add(patternOf(anchor.path())));
    avoided.removeAll(patterns);
    Map<String, String> least = new LinkedHashMap<>();
    for (Anchor anchor : anchors) {
      // Only a router gives a fragment a page of its own.
      String path = anchor.path().replaceFirst("(?s)#(?!!?/).*", "");
      if (isWanted(path) && !mayHaveAnEffect(anchor) && !avoided.contains(patternOf(path))) {
        least.merge(patternOf(path), path, BinaryOperator.minBy(BY_ID));
      }
    }
    least.forEach((pattern, path) -> {
      if (patterns.size() < MAX_LINKS && patterns.add(pattern)) {
        String parent = pattern.replaceFirst("[^/=]*$", "");
        boolean crowded =
            parents.add(parent, 1) >= SIBLINGS_AT_FIRST && !parent.matches("/(#!?/)?");
        (crowded ? later : first).add(new Link(path, referrer));
      }
    });
  }

  Optional<Link> next() {
    return Optional.ofNullable(first.isEmpty() ? later.poll() : first.poll());
  }

  int waiting() {
    return first.size() + later.size();
  }

  Set<String> patterns() {
    return patterns;
  }

  /** The patterns of the links that may sign out or change data. */
  Set<String> avoided() {
    return avoided;
  }

  private static boolean mayHaveAnEffect(Anchor anchor) {
    // In /deleteItem and /userLogout a capital letter starts a word.
    String words = PageUrls.comparable(anchor.path()).replaceAll("(?<=[a-z])(?=[A-Z])", " ");
    return SIGN_OUT.matcher(words + " " + anchor.text()).find()
        || ACTION_IN_PATH.matcher(words).find()
        || ACTION_IN_TEXT.matcher(anchor.text()).lookingAt();
  }

  private boolean isWanted(String path) {
    String plain = PageUrls.comparable(path);
    return !NOT_A_PAGE.matcher(path).matches()
        && skipped.stream()
            .map(prefix -> PageUrls.comparable(prefix).replaceFirst("/\\*{0,2}$", ""))
            .noneMatch(prefix -> plain.matches("(?s)" + Pattern.quote(prefix) + "(?:[/?#&].*)?"));
  }

  /** The path with each id as N, and its query in order. */
  static String patternOf(String link) {
    List<String> parts =
        Splitter.on('?').limit(2).splitToList(link.replaceFirst("(?s)#(?!!?/).*|#!?/$", ""));
    String path =
        Splitter.on('/')
            .splitToStream(parts.getFirst().replaceFirst("(?<=.)/$|(?<=/)index\\.html$", ""))
            .map(segment -> withoutId(segment.replaceFirst("(?<=\\d)\\.html?$", "")))
            .collect(Collectors.joining("/"));
    String query =
        Splitter.on('&')
            .omitEmptyStrings()
            .splitToStream(parts.size() > 1 ? parts.getLast() : "")
            .filter(pair -> !pair.startsWith("utm_"))
            .map(pair -> {
              int value = pair.indexOf('=') + 1;
              return pair.substring(0, value) + withoutId(pair.substring(value));
            })
            .sorted()
            .collect(Collectors.joining("&"));
    return query.isEmpty() ? path : path + "?" + query;
  }

  private static String withoutId(String part) {
    return ID.matcher(part).matches() ? "N" : part;
  }
}
