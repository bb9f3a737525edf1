package dev.postern.agent.browser.review;

import com.google.common.base.Splitter;
import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
          "\\d[\\d._-]*+|\\d++-.+|.+-\\d{3,}|(?=.*\\d)[\\p{XDigit}-]{8,}|(?=(?:\\D*+\\d){2})\\w{10,}");

  private static final Pattern SIGN_OUT =
      Pattern.compile(
          "(?iu)(?<!\\p{L})(?:(?:log|sign)[\\s_.-]?(?:me )?(?:out|off)|end[\\s_-]?session|abmeld|ausloggen|d[eé]connex|d[eé]connecter"
              + "|cerrar[\\s_-]sesi|salir\\b|sair\\b|esci\\b|uitloggen|afmelden|logga[\\s_-]ut|wyloguj|выйти|выход)|退出|登出|注销|ログアウト|로그아웃");

  /** Some applications change their data on a plain link. */
  private static final Pattern CHANGES_DATA =
      Pattern.compile(
          "(?i)(?<![a-z])(?:del|delete|remove|destroy|purge|unsubscribe|revoke|deactivate|toggle)(?![a-z])");

  private static final Pattern NOT_A_PAGE =
      Pattern.compile(
          "(?i)[^?#]*\\.(?:pdf|zip|t?gz|tar|7z|dmg|exe|msi|apk|csv|tsv|xlsx?|docx?|pptx?|epub|ics|txt|md|xml|rss|atom|json|ya?ml"
              + "|png|jpe?g|gif|webp|avif|svg|ico|mp[34]|webm|mov|wav|ogg|woff2?|ttf|css|map)(?:[?#].*)?");

  private final List<String> skipped;
  private final Set<String> patterns = new LinkedHashSet<>();
  private final Multiset<String> parents = HashMultiset.create();
  private final Deque<Link> first = new ArrayDeque<>();
  private final Deque<Link> later = new ArrayDeque<>();

  Frontier(String home, List<String> skipped) {
    patterns.add(patternOf(home));
    this.skipped = skipped;
  }

  /** The same links in another order give the same page of each pattern. */
  void add(List<Anchor> anchors, String referrer) {
    Set<String> unsafe =
        anchors.stream()
            .filter(anchor -> !isSafe(anchor))
            .map(anchor -> patternOf(anchor.path()))
            .collect(Collectors.toSet());
    Map<String, String> least = new LinkedHashMap<>();
    for (Anchor anchor : anchors) {
      // Only a router gives a fragment a page of its own.
      String path = anchor.path().replaceFirst("(?s)#(?!!?/).*", "");
      if (!unsafe.contains(patternOf(anchor.path()))) {
        least.merge(patternOf(path), path, Comparators::min);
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

  private boolean isSafe(Anchor anchor) {
    String path = anchor.path();
    // In /deleteItem and /userLogout a capital letter starts a word.
    String words = path.replaceAll("(?<=[a-z])(?=[A-Z])", " ");
    String text = anchor.text().strip();
    return !NOT_A_PAGE.matcher(path).matches()
        && !SIGN_OUT.matcher(words + " " + text).find()
        && !CHANGES_DATA.matcher(words).find()
        && !CHANGES_DATA.matcher(text).lookingAt()
        && skipped.stream()
            .map(prefix -> prefix.replaceFirst("/$", ""))
            .noneMatch(prefix -> path.matches("(?s)" + Pattern.quote(prefix) + "(?:[/?#&].*)?"));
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
