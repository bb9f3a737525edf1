package dev.postern.agent.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a pom.xml as text, so that one which Maven will refuse is left for Maven to report. No
 * pattern spans an element, since it would take quadratic time over elements that never end.
 */
final class Poms {
  private static final int MAX_ELEMENTS = 200;
  private static final int MAX_REFERENCES = 2000;
  private static final Pattern PROPERTY = Pattern.compile("<([\\w.-]{1,100})>([^<]{0,200})</");
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{([\\w.-]{1,100})}");

  private Poms() {}

  /** Without its comments. Empty if the directory has none. */
  static String read(String directory, ProjectFiles files) throws IOException {
    return cut(files.readText(directory, "pom.xml"), "<!--", "-->");
  }

  /** What each element of this name holds. */
  static List<String> all(String text, String name) {
    List<String> found = new ArrayList<>();
    String open = "<" + name + ">";
    int start = text.indexOf(open);
    while (start >= 0 && found.size() < MAX_ELEMENTS) {
      int end = text.indexOf("</" + name + ">", start);
      if (end < 0) {
        break;
      }
      found.add(text.substring(start + open.length(), end).strip());
      start = text.indexOf(open, end);
    }
    return found;
  }

  /** Empty if there is no such element. */
  static String first(String text, String name) {
    return all(text, name).stream().findFirst().orElse("");
  }

  static String without(String text, String name) {
    return cut(text, "<" + name + ">", "</" + name + ">");
  }

  /** The declarations of one plugin. */
  static List<String> plugins(String text, String artifact) {
    return all(text, "plugin").stream()
        .filter(plugin -> first(plugin, "artifactId").equals(artifact))
        .toList();
  }

  /** With the values of the properties that {@code poms} set, of which the first counts. */
  static String resolve(String text, String poms) {
    Map<String, String> values = new HashMap<>();
    for (String properties : all(without(poms, "profiles") + poms, "properties")) {
      PROPERTY
          .matcher(properties)
          .results()
          .forEach(each -> values.putIfAbsent(each.group(1), each.group(2).strip()));
    }
    // Twice, since one property often names another.
    return replace(replace(text, values), values);
  }

  private static String replace(String text, Map<String, String> values) {
    StringBuilder result = new StringBuilder();
    Matcher reference = REFERENCE.matcher(text);
    for (int count = 0; count < MAX_REFERENCES && reference.find(); count++) {
      reference.appendReplacement(
          result,
          Matcher.quoteReplacement(values.getOrDefault(reference.group(1), reference.group())));
    }
    return reference.appendTail(result).toString();
  }

  private static String cut(String text, String open, String close) {
    StringBuilder kept = new StringBuilder();
    int from = 0;
    for (int start = text.indexOf(open); start >= 0; start = text.indexOf(open, from)) {
      kept.append(text, from, start);
      int end = text.indexOf(close, start);
      from = end < 0 ? text.length() : end + close.length();
    }
    return kept.append(text, from, text.length()).toString();
  }
}
