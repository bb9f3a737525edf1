package dev.postern.gateway.jobs;

import dev.postern.proto.GitSource;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.ListJobsRequest;
import dev.postern.support.InvalidInputException;
import dev.postern.support.page.ReportText;
import java.util.Locale;
import java.util.function.Predicate;

/** Which jobs a list asks for. */
record JobFilter(ListJobsRequest request) implements Predicate<Job> {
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
    return (request.getStatus().isEmpty() || request.getStatus().equals(ReportText.status(job)))
        && (request.getPool().isEmpty() || request.getPool().equals(job.getPool()))
        && String.join(
                "\n",
                job.getId(),
                job.getTitle(),
                git.getUrl(),
                git.getRef(),
                git.getCommit(),
                job.getCommit())
            .toLowerCase(Locale.ROOT)
            .contains(request.getSearch().strip().toLowerCase(Locale.ROOT));
  }
}
