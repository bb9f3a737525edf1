package dev.postern.support.job;

import com.google.common.base.Splitter;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A pattern of a profile. A star stands for any part of one path segment, or for everything below
 * when it is the whole last segment. A star alone matches every repository.
 *
 * @param url the pattern read as a URL, stars and all; empty for the one that matches everything
 */
public record RepositoryPattern(String text, Optional<RepositoryUrl> url, Pattern paths) {
  public static RepositoryPattern parse(String text) {
    if (text.equals("*")) {
      return new RepositoryPattern(text, Optional.empty(), Pattern.compile(".*", Pattern.DOTALL));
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
    return new RepositoryPattern(text, Optional.of(pattern), paths);
  }

  public boolean matches(RepositoryUrl repository) {
    return url.map(own -> own.origin().equals(repository.origin())).orElse(true)
        && paths.matcher(repository.path()).matches();
  }

  /** Only a star alone covers a job that names no repository. */
  public boolean covers(Optional<RepositoryUrl> repository) {
    return repository.map(this::matches).orElse(url.isEmpty());
  }

  /**
   * Zero unless it stands for the repository, over any transport. The more of the path it spells
   * out, the higher, and a pattern with no star comes before one of the same length.
   */
  public int closeness(RepositoryUrl repository) {
    if (!url.map(repository::sharesServerWith).orElse(true)
        || !paths.matcher(repository.path()).matches()) {
      return 0;
    }
    return url.map(
            own -> 2 * own.path().replace("*", "").length() + (own.path().contains("*") ? 2 : 3))
        .orElse(1);
  }

  @Override
  public String toString() {
    return text;
  }
}
