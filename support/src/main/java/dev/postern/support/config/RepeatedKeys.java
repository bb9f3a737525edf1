package dev.postern.support.config;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import com.typesafe.config.ConfigUtil;
import dev.postern.document.InvalidInputException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds a value that replaces an earlier one. HOCON lets the last win, and its library keeps no
 * trace of the loser, so this walks the text again. The library must have accepted that text.
 */
final class RepeatedKeys {
  static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "(?<comment>(?:#|//)[^\n]*+)",
              "\"\"\"(?s:.*?)\"\"\"++",
              "\"(?:[^\"\\\\]++|\\\\.)*+\"",
              "\\$\\{[^}]*+}",
              "\\+=|[{}\\[\\],:=\n]",
              "(?<space>[\\p{javaWhitespace}\\h\\uFEFF&&[^\n]]++)",
              "(?:[^{}\\[\\],:=\"#$+/\\p{javaWhitespace}\\h\\uFEFF]++|/(?!/))++"));
  private static final String END = "";
  private static final Set<String> SEPARATORS = Set.of(",", "\n");
  private static final Set<String> VALUE_ENDS = Set.of(",", "\n", "}", "]", END);
  private static final Set<String> KEY_ENDS = Set.of("=", ":", "+=", "{", END);

  private record Token(String text, int line) {}

  private record Setting(String file, int line, boolean isObject) {}

  private final Map<List<String>, Setting> seen;
  private final Set<String> extensible;
  private final HoconFile file;
  private final PeekingIterator<Token> tokens;

  private RepeatedKeys(Map<List<String>, Setting> seen, Set<String> extensible, HoconFile file) {
    this.seen = seen;
    this.extensible = extensible;
    this.file = file;
    tokens = Iterators.peekingIterator(tokens(file.text()).iterator());
  }

  /** {@code extensible} names the lists to which one file may append what another began. */
  static void refuse(HoconFile file, Set<String> extensible) {
    new RepeatedKeys(new HashMap<>(), extensible, file).fields(List.of(), false);
  }

  private static List<Token> tokens(String text) {
    List<Token> tokens = new ArrayList<>();
    int line = 1;
    for (Matcher found = TOKEN.matcher(text); found.find(); ) {
      if (found.group("comment") == null && found.group("space") == null) {
        tokens.add(new Token(found.group(), line));
      }
      line += (int) found.group().chars().filter(each -> each == '\n').count();
    }
    return tokens;
  }

  private String peek() {
    return tokens.hasNext() ? tokens.peek().text() : END;
  }

  private void fields(List<String> parent, boolean inList) {
    while (tokens.hasNext()) {
      Token first = tokens.next();
      switch (first.text()) {
        case "}" -> {
          return;
        }
        // The brace is the optional one around a whole file.
        case ",", "\n", "{" -> {}
        case "include" -> include(parent, inList);
        default -> field(first, parent, inList);
      }
    }
  }

  private void include(List<String> parent, boolean inList) {
    String name = tokens.next().text();
    while (!name.startsWith("\"")) {
      name = tokens.next().text();
    }
    while (!VALUE_ENDS.contains(peek())) {
      tokens.next();
    }
    new RepeatedKeys(seen, extensible, file.included(ConfigUtil.splitPath(name).getFirst()))
        .fields(parent, inList);
  }

  private void field(Token first, List<String> parent, boolean inList) {
    StringBuilder written = new StringBuilder(first.text());
    while (!KEY_ENDS.contains(peek())) {
      written.append(tokens.next().text());
    }
    String key = written.toString().strip();
    boolean appends = !peek().equals("{") && tokens.next().text().equals("+=");
    while (peek().equals("\n")) {
      tokens.next();
    }
    appends |= peek().replace("?", "").equals("${" + key + "}");

    List<String> names = ConfigUtil.splitPath(key);
    List<String> path = parent;
    for (int index = 0; index < names.size(); index++) {
      path = child(path, names.get(index));
      boolean isLast = index == names.size() - 1;
      Setting now =
          new Setting(file.name(), first.line(), !isLast || (!appends && peek().equals("{")));
      Setting earlier = seen.putIfAbsent(path, now);
      boolean keepsEarlier =
          earlier == null
              || (earlier.isObject() && (now.isObject() || appends))
              || (appends && (earlier.file().equals(now.file()) || extensible.contains(key)));
      if (!keepsEarlier) {
        throw repeated(key, requireNonNull(earlier), now, inList);
      }
    }
    value(appends && peek().equals("{") ? element(path) : path, inList);
  }

  /** Objects that stand side by side merge, so they share a path. */
  private void value(List<String> path, boolean inList) {
    while (!VALUE_ENDS.contains(peek())) {
      switch (tokens.next().text()) {
        case "{" -> fields(path, inList);
        case "[" -> elements(path);
        default -> {}
      }
    }
  }

  private void elements(List<String> path) {
    while (SEPARATORS.contains(peek()) || !VALUE_ENDS.contains(peek())) {
      if (SEPARATORS.contains(peek())) {
        tokens.next();
      } else {
        value(element(path), true);
      }
    }
    tokens.next();
  }

  /** A path that nothing under it has used yet, since each key that is set adds to the count. */
  private List<String> element(List<String> list) {
    return child(list, "[" + seen.size() + "]");
  }

  private static List<String> child(List<String> path, String name) {
    return ImmutableList.<String>builder().addAll(path).add(name).build();
  }

  private static InvalidInputException repeated(
      String key, Setting earlier, Setting now, boolean inList) {
    boolean sameFile = earlier.file().equals(now.file());
    return new InvalidInputException(
        "%s, line %d: %s is already set %sline %d%s"
            .formatted(
                now.file(),
                now.line(),
                key,
                sameFile ? "on " : "in " + earlier.file() + ", ",
                earlier.line(),
                inList
                    ? "; give each entry of a list its own braces, on its own line"
                    : ", and would be overridden"));
  }
}
