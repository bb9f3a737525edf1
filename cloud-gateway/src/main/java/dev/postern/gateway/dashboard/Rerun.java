package dev.postern.gateway.dashboard;

import com.google.common.base.Ascii;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.api.Job;
import dev.postern.support.ShellWords;
import dev.postern.support.page.ReportText;
import java.util.Optional;

/**
 * What a job's page says about reviewing the same again.
 *
 * @param kept what the job asked for; empty if the gateway has not kept that
 */
public record Rerun(Job job, Optional<JobSpec> kept) {
  /** Which code a new job would get. */
  public String subject() {
    GitSource git = job.getSource().getGit();
    if (!job.getSource().hasGit()) {
      return job.getSource().hasPreview() ? "On what is deployed now" : "On the same upload";
    }
    String commit = job.getCommit().isEmpty() ? git.getCommit() : job.getCommit();
    return commit.isEmpty()
        ? "On the newest commit of "
            + (git.getRef().isEmpty() ? "the default branch" : git.getRef())
        : "On the same commit, " + Ascii.truncate(commit, 7, "");
  }

  /** A review command has only the source, so a job that brought more is named by its id. */
  public Optional<String> command(String gateway) {
    return kept.map(spec ->
        job.getSource().hasGit()
                && spec.getSettings().getSerializedSize() == 0
                && spec.toBuilder().clearSource().clearSettings().build().getSerializedSize() == 0
            ? ReportText.command(job, gateway)
            : "postern jobs rerun " + job.getId() + " --gateway " + ShellWords.quote(gateway));
  }
}
