package dev.postern.controller.policy;

import com.google.common.base.Splitter;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.postern.controller.policy.Comparisons.Comparison;
import dev.postern.controller.policy.Comparisons.Operator;
import dev.postern.document.InvalidInputException;
import dev.postern.document.SpellingHints;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.job.Sources;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;

/** Refuses a comparison that no artifact can satisfy, since a rule that denies would be lost. */
final class LiteralChecks {
  /** A regular expression that only lists words, each of which must then be right. */
  private static final Pattern WORDS = Pattern.compile("\\^?(?:\\((?:\\?:)?)?([\\w/|-]+)\\)?\\$?");

  private static final String REPOSITORY_FORM =
      "a repository's name is a URL in lower case, with no user, default port, escape, trailing slash or .git";

  private LiteralChecks() {}

  static void check(Comparison comparison, List<String> detectors) {
    if (comparison.operator() == Operator.MATCHES) {
      var _ = pattern(comparison.literal());
    }
    switch (comparison.variable()) {
      case Condition.KIND -> oneOf(comparison, "kind", PolicyInput.KINDS);
      case Condition.MEDIA_TYPE -> oneOf(comparison, "media type", PolicyInput.MEDIA_TYPES);
      case Condition.DESTINATION -> oneOf(comparison, "destination", PolicyInput.DESTINATIONS);
      case Condition.JOB_KIND -> oneOf(comparison, "job kind", PolicyInput.JOB_KINDS);
      case Condition.DETECTED -> oneOf(comparison, "detector", detectors);
      case Condition.REPOSITORY -> repository(comparison.operator(), comparison.literal());
      case Condition.REF -> ref(comparison.operator(), comparison.literal());
      default -> {}
    }
  }

  private static void oneOf(Comparison comparison, String what, List<String> known) {
    Matcher words = WORDS.matcher(comparison.literal());
    if (comparison.operator() == Operator.MATCHES && words.matches()) {
      for (String word : Splitter.on('|').split(words.group(1))) {
        oneOf(new Comparison(comparison.variable(), Operator.CONTAINS, word), what, known);
      }
    }
    if (known.stream().noneMatch(test(comparison))) {
      throw new InvalidInputException(
          "has an " + SpellingHints.unknown(what, comparison.literal(), known));
    }
  }

  private static Predicate<String> test(Comparison comparison) {
    String literal = comparison.literal();
    return switch (comparison.operator()) {
      case EQUALS -> literal::equals;
      case STARTS_WITH -> value -> value.startsWith(literal);
      case ENDS_WITH -> value -> value.endsWith(literal);
      case CONTAINS -> value -> value.contains(literal);
      case MATCHES -> value -> pattern(literal).matcher(value).find();
    };
  }

  private static Pattern pattern(String expression) {
    try {
      return Pattern.compile(expression);
    } catch (PatternSyntaxException e) {
      throw new InvalidInputException("has a pattern that is not valid RE2: " + e.getDescription());
    }
  }

  private static void repository(Operator operator, String literal) {
    if (operator == Operator.EQUALS) {
      wholeRepository(literal);
      return;
    }
    String part = operator == Operator.MATCHES ? plain(literal) : literal;
    boolean atEnd = operator == Operator.ENDS_WITH || literal.endsWith("$");
    // Only a file's path keeps capitals, so a rule that means one must say file://.
    boolean mayHaveCapitals =
        part.contains("file:") || (operator == Operator.MATCHES && literal.contains("(?i"));
    boolean possible =
        (mayHaveCapitals || part.equals(part.toLowerCase(Locale.ROOT)))
            && !part.matches("(?s).*(?:%\\p{XDigit}{2}|\\.git(?:/|$)).*|[^/]*(?://[^/]*)?@.*")
            && !(atEnd && part.endsWith("/"))
            && (operator == Operator.MATCHES || !part.contains("*"))
            && (operator != Operator.STARTS_WITH || mayStartName(part));
    if (!possible) {
      throw new InvalidInputException(
          "looks in job.repository for text that it never has: " + REPOSITORY_FORM);
    }
  }

  /** A regular expression's own characters: without classes, escapes of letters and anchors. */
  private static String plain(String expression) {
    return expression
        .replaceAll("\\\\[pP]\\{\\w+}|\\\\[pP]?\\w|\\[[^\\]]*]|\\(\\?P?<\\w+>", "_")
        .replaceAll("[\\\\^$]", "");
  }

  private static boolean mayStartName(String start) {
    return start.startsWith(Sources.SNAPSHOT_PREFIX)
        || List.of("snapshot:", "https://", "http://", "ssh://", "git://", "file:///").stream()
            .anyMatch(scheme -> scheme.startsWith(start))
        || List.of("x", "0/x", "/x").stream()
            .anyMatch(rest -> nameOf(start + rest).equals(Optional.of(start + rest)));
  }

  private static void wholeRepository(String literal) {
    if (literal.isEmpty() || literal.startsWith(Sources.SNAPSHOT_PREFIX)) {
      return;
    }
    if (literal.contains("*")) {
      throw new InvalidInputException(
          "compares job.repository with a pattern; use job.repository.startsWith(...)");
    }
    Optional<String> name = nameOf(literal);
    if (!name.equals(Optional.of(literal))) {
      // The literal is not repeated, since it may hold a password.
      throw new InvalidInputException(
          "compares job.repository with a name that no job has: "
              + name.map(right -> "write '" + right + "'").orElse(REPOSITORY_FORM));
    }
  }

  private static Optional<String> nameOf(String url) {
    return RepositoryUrl.tryParse(url).map(RepositoryUrl::toString);
  }

  private static void ref(Operator operator, String literal) {
    String text = operator == Operator.MATCHES ? plain(literal) : literal;
    if (operator == Operator.EQUALS
        ? !Sources.refName(text).equals(text)
        : text.startsWith("refs/")) {
      throw new InvalidInputException(
          "compares job.ref with '%s', but rules see a ref by its short name: write '%s'"
              .formatted(literal, Sources.refName(text)));
    }
  }
}
