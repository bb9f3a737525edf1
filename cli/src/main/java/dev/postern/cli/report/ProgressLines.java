package dev.postern.cli.report;

import dev.postern.client.GatewayClient;
import dev.postern.document.Labels;
import dev.postern.proto.Phase;
import dev.postern.proto.Waiting;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.support.page.Pages;
import dev.postern.support.page.ReportText;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Optional;
import java.util.function.Predicate;

/** Prints each phase to standard error as it starts, and its time when it ends. */
public final class ProgressLines {
  private final PrintStream out = System.err;
  private int attempt = 1;
  private int ended;
  private Waiting waiting = Waiting.WAITING_UNSPECIFIED;
  private Optional<Phase> open = Optional.empty();

  private ProgressLines() {}

  /** Returns the job once it has finished. */
  public static Job follow(GatewayClient client, Job job) throws IOException, InterruptedException {
    return followUntil(client, job, _ -> false);
  }

  public static Job followUntil(GatewayClient client, Job job, Predicate<Job> enough)
      throws IOException, InterruptedException {
    String doing =
        switch (job.getKind()) {
          case JOB_KIND_SESSION -> "Opening ";
          case JOB_KIND_FIX -> "Fixing ";
          case JOB_KIND_UNSPECIFIED, UNRECOGNIZED -> "Reviewing ";
        };
    System.err.println(Pages.plain(doing + ReportText.title(job) + " as job " + job.getId()));
    ProgressLines lines = new ProgressLines();
    Job last =
        client.watchUntil(
            job.getId(),
            enough,
            lines::show,
            reason -> lines.say("Waiting for the gateway to come back (" + reason + ")."));
    lines.endLine();
    return last;
  }

  private void show(Job job) {
    // A local job waits only for its runner to connect, which is not worth a line.
    if (job.getWaiting() != waiting
        && job.getWaiting() != Waiting.WAITING_UNSPECIFIED
        && (!job.getPool().startsWith("local-") || job.getWaiting() == Waiting.WAITING_DISK_FULL)) {
      say(ReportText.waiting(job));
    }
    waiting = job.getWaiting();
    if (job.getAttempt() > attempt) {
      attempt = job.getAttempt();
      ended = 0;
      say("The sandbox or its runner was lost. This is attempt " + attempt + ".");
    }
    for (; ended < job.getPhasesCount(); ended++) {
      begin(job.getPhases(ended).getName());
      out.printf("%8s%n", ReportText.seconds(job.getPhases(ended).getMillis()));
      open = Optional.empty();
    }
    if (job.getPhase() != Phase.PHASE_UNSPECIFIED
        && (job.getPhasesCount() == 0
            || job.getPhasesList().getLast().getName() != job.getPhase())) {
      begin(job.getPhase());
    } else if (job.getState() == JobState.JOB_STATE_FINISHED) {
      endLine();
    }
  }

  private void begin(Phase phase) {
    if (!open.equals(Optional.of(phase))) {
      endLine();
      out.printf("  %-10s", Labels.of(phase));
      out.flush();
      open = Optional.of(phase);
    }
  }

  private void say(String text) {
    endLine();
    out.println(Pages.plain(text));
  }

  private void endLine() {
    open.ifPresent(_ -> out.println());
    open = Optional.empty();
  }
}
