package dev.postern.support.job;

import com.google.common.base.Splitter;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A pattern of a profile. A star stands for any part of one path segment, or for everything below
 * when it is the whole last segment. A star alone matches every repository.
 */
public final class RepositoryPattern {
  private final String text;
  private final Predicate<RepositoryUrl> test;

  private RepositoryPattern(String text, Predicate<RepositoryUrl> test) {
    this.text = text;
    this.test = test;
  }

  public static RepositoryPattern parse(String text) {
    if (text.equals("*")) {
      return new RepositoryPattern(text, _ -> true);
    }
    RepositoryUrl pattern = RepositoryUrl.parse(text);
    String path = pattern.path().replaceAll("\\*+", "*");
    boolean below = path.endsWith("/*");
    Pattern paths =
        Pattern.compile(
            Splitter.on('*')
                    .splitToStream(below ? path.substring(0, path.length() - 1) : path)
                    .map(Pattern::quote)
                    .collect(Collectors.joining("[^/]*"))
                + (below ? ".+" : ""));
    return new RepositoryPattern(
        text, url -> url.origin().equals(pattern.origin()) && paths.matcher(url.path()).matches());
  }

  /** The pattern read as a URL, stars and all. Empty for the pattern that matches everything. */
  public Optional<RepositoryUrl> asUrl() {
    return text.equals("*") ? Optional.empty() : Optional.of(RepositoryUrl.parse(text));
  }

  public boolean matches(RepositoryUrl url) {
    return test.test(url);
  }

  @Override
  public String toString() {
    return text;
  }
}
