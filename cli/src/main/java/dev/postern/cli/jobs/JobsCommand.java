package dev.postern.cli.jobs;

import dev.postern.cli.options.GatewayOptions;
import dev.postern.cli.report.Downloads;
import dev.postern.cli.report.Output;
import dev.postern.cli.report.Table;
import dev.postern.client.GatewayClient;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Json;
import dev.postern.document.Labels;
import dev.postern.proto.Outcome;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.proto.api.ListJobsRequest;
import dev.postern.proto.api.ListJobsResponse;
import dev.postern.support.page.Pages;
import dev.postern.support.page.ReportText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Looks at a gateway's jobs, or at this machine's reviews. */
@Command(
    name = "jobs",
    footer = {
      "  postern jobs list --status failed --search shop",
      "  postern jobs show ID --out report",
      "  postern jobs logs ID setup"
    },
    description =
        "Lists, shows and cancels jobs: a gateway's, or this machine's of the last 14 days.",
    subcommands = LogsCommand.class)
public final class JobsCommand {
  private static final int PAGE = 200;

  @Command(name = "list", description = "Lists jobs, newest first.")
  int list(
      @Option(
              names = "--limit",
              paramLabel = "N",
              defaultValue = "20",
              description = "How many; 20 if not given.")
          int limit,
      @Option(
              names = "--status",
              paramLabel = "STATUS",
              defaultValue = "",
              description = "Only those that are queued, running, passed, failed, error and so on.")
          String status,
      @Option(
              names = "--pool",
              paramLabel = "NAME",
              defaultValue = "",
              description = "Only this pool's.")
          String pool,
      @Option(
              names = "--search",
              paramLabel = "TEXT",
              defaultValue = "",
              description =
                  "Only those with each of these words in their title, URL or ref, or at the start of their id or commit.")
          String search,
      @Option(names = "--json", description = "Print JSON.") boolean json,
      @Mixin GatewayOptions gateway)
      throws IOException, InterruptedException {
    if (limit < 1) {
      throw new InvalidInputException("--limit must be at least 1");
    }
    return gateway.using(client -> {
      ListJobsResponse.Builder all = ListJobsResponse.newBuilder();
      do {
        ListJobsResponse page =
            client.list(
                ListJobsRequest.newBuilder()
                    .setPageSize(Math.min(PAGE, limit - all.getJobsCount()))
                    .setPageToken(all.getNextPageToken())
                    .setStatus(status)
                    .setPool(pool)
                    .setSearch(search)
                    .build());
        all.addAllJobs(page.getJobsList()).setNextPageToken(page.getNextPageToken());
      } while (all.getJobsCount() < limit && !all.getNextPageToken().isEmpty());
      if (json) {
        System.out.print(Json.pretty(all.build()));
      } else if (all.getJobsCount() == 0) {
        System.err.println(
            (status + pool + search).isEmpty()
                ? "There are no jobs yet. Start one with: postern review SOURCE"
                : "No job matches.");
      } else {
        Table table = new Table("ID", "STATUS", "SUBMITTED", "TOOK", "SOURCE", "REF");
        all.getJobsList()
            .forEach(job ->
                table.add(
                    job.getId(),
                    ReportText.status(job),
                    Pages.time(job.getCreatedAt()),
                    job.hasFinishedAt() ? ReportText.seconds(ReportText.millisTaken(job)) : "",
                    ReportText.title(job),
                    job.getSource().getGit().getRef()));
        table.print();
      }
      return 0;
    });
  }

  @Command(name = "show", description = "Shows a job and its findings.")
  int show(
      @Parameters(paramLabel = "ID") String id,
      @Option(
              names = "--watch",
              description = "Follow the job to its end, and exit as review does.")
          boolean watch,
      @Mixin Output output,
      @Mixin GatewayOptions gateway)
      throws IOException, InterruptedException {
    output.prepare();
    return gateway.using(client -> {
      if (watch) {
        return output.follow(client, client.get(id));
      }
      output.show(client, client.get(id));
      return 0;
    });
  }

  @Command(
      name = "cancel",
      description = "Cancels a job. A running one ends once its sandbox is removed.")
  int cancel(@Parameters(paramLabel = "ID") String id, @Mixin GatewayOptions gateway)
      throws IOException, InterruptedException {
    return gateway.using(client -> {
      Job job = client.cancel(id);
      System.out.println(
          "Job "
              + id
              + (job.getState() != JobState.JOB_STATE_FINISHED
                  ? " is being cancelled."
                  : job.getOutcome() == Outcome.OUTCOME_CANCELLED
                      ? " is cancelled."
                      : job.getOutcome() == Outcome.OUTCOME_UNSPECIFIED
                          ? " has ended."
                          : " had already finished: " + ReportText.status(job) + "."));
      return 0;
    });
  }

  @Command(
      name = "rerun",
      description = "Reviews a job's commit again through a gateway, and exits as review does.")
  int rerun(
      @Parameters(paramLabel = "ID") String id, @Mixin Output output, @Mixin GatewayOptions gateway)
      throws IOException, InterruptedException {
    GatewayClient client = gateway.required();
    output.prepare();
    return output.follow(client, client.rerun(id));
  }

  @Command(
      name = "request",
      description = "Asks the runner's approvers for a job's held artifacts.")
  int request(
      @Parameters(index = "0", paramLabel = "ID") String id,
      @Parameters(
              index = "1..*",
              arity = "1..*",
              paramLabel = "ARTIFACT",
              description = "Their ids, from: postern jobs artifacts")
          List<String> artifacts,
      @Option(
              names = "--reason",
              paramLabel = "TEXT",
              required = true,
              description = "Why, for the approvers and the runner's ledger.")
          String reason,
      @Mixin GatewayOptions gateway)
      throws IOException {
    var _ = gateway.required().request(id, artifacts, reason);
    System.out.println(
        "The request goes to the runner's approvers. What they release is added to the job.");
    return 0;
  }

  @Command(
      name = "artifacts",
      description = "Lists a job's artifacts, and downloads the released ones.")
  int artifacts(
      @Parameters(paramLabel = "ID") String id,
      @Option(names = "--out", paramLabel = "DIR", description = "Download them to this directory.")
          @Nullable Path directory,
      @Mixin GatewayOptions gateway)
      throws IOException, InterruptedException {
    return gateway.using(client -> {
      Job job = client.get(id);
      if (directory != null) {
        Downloads.save(client, job, directory);
      }
      Table table = new Table("ID", "KIND", "DECISION", "BYTES", "NAME", "EVIDENCE FOR");
      job.getArtifactsList()
          .forEach(artifact ->
              table.add(
                  artifact.getId(),
                  Labels.of(artifact.getKind()),
                  Labels.of(artifact.getDecision()),
                  artifact.hasSize() ? Long.toString(artifact.getSize()) : "",
                  artifact.getName(),
                  ReportText.purpose(job, artifact)));
      table.print();
      return 0;
    });
  }
}
