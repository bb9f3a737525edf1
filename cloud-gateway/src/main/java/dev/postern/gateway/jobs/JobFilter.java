package dev.postern.gateway.jobs;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.GitSource;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.ListJobsRequest;
import dev.postern.support.page.ReportText;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which jobs a list asks for. */
record JobFilter(ListJobsRequest request) implements Predicate<Job> {
  /** A shorter word, such as a pull request's number, starts many ids by chance. */
  private static final int SHORTEST_ID = 4;

  JobFilter {
    if (!request.getStatus().isEmpty() && !ReportText.STATUSES.contains(request.getStatus())) {
      throw new InvalidInputException(
          "status must be one of: " + String.join(", ", ReportText.STATUSES));
    }
  }

  boolean takesAll() {
    return (request.getStatus() + request.getPool() + request.getSearch()).isEmpty();
  }

  @Override
  public boolean test(Job job) {
    GitSource git = job.getSource().getGit();
    String text =
        String.join(
                "\n",
                job.getTitle(),
                git.getUrl(),
                git.getRef(),
                job.getSource().getPreview().getUrl())
            .toLowerCase(Locale.ROOT);
    return (request.getStatus().isEmpty() || request.getStatus().equals(ReportText.status(job)))
        && (request.getPool().isEmpty() || request.getPool().equals(job.getPool()))
        && Splitter.on(CharMatcher.whitespace())
            .omitEmptyStrings()
            .splitToStream(request.getSearch().toLowerCase(Locale.ROOT))
            .allMatch(word ->
                text.contains(word)
                    || Stream.of(job.getId(), git.getCommit(), job.getCommit())
                        .anyMatch(id -> word.length() >= SHORTEST_ID && id.startsWith(word)));
  }
}
