package dev.postern.controller.console;

import dev.postern.controller.release.ArtifactStore;
import dev.postern.controller.release.LiveReport;
import dev.postern.document.Times;
import dev.postern.proto.Artifact;
import dev.postern.proto.Decision;
import dev.postern.proto.agent.TailLogsRequest;
import dev.postern.proto.api.Job;
import dev.postern.proto.console.Item;
import dev.postern.proto.state.AttemptState;
import dev.postern.support.Statuses;
import dev.postern.support.page.Report;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The list of jobs and each one's full report, for those who may read its repository. */
record JobPages(Layout layout, ConsoleBackend backend) {
  private static final int PAGE = 100;

  /** Reports are encrypted, so a reader's are found by opening each. */
  private static final int MAX_SEARCHED = 2000;

  private static final String REFRESH_SECONDS = "3";

  void addTo(RoutesConfig routes) {
    routes.get("/jobs", this::list);
    routes.get("/jobs/{id}", this::show);
  }

  private void list(Context context) {
    User user = layout.user(context).requireReader();
    long before = Layout.before(context);
    List<Job> running =
        before != Long.MAX_VALUE
            ? List.of()
            : backend.attempts().inProgress().stream()
                .map(state -> backend.gate().liveReport(state, Optional.empty()).job())
                .filter(job -> user.mayRead(job.getSource()))
                .sorted(
                    Comparator.comparing((Job job) -> Times.toInstant(job.getCreatedAt()))
                        .reversed())
                .toList();
    List<Job> jobs = new ArrayList<>();
    boolean more = true;
    for (int searched = 0;
        more && jobs.size() < PAGE && searched < MAX_SEARCHED;
        searched += PAGE) {
      List<Job> found = backend.gate().reports().before(before, PAGE);
      found.stream().filter(job -> user.mayRead(job.getSource())).forEach(jobs::add);
      more = found.size() == PAGE;
      before = more ? Times.toInstant(found.getLast().getFinishedAt()).toEpochMilli() : before;
    }
    layout.render(
        context,
        "jobs",
        Map.of(
            "jobs",
            Stream.concat(running.stream(), jobs.stream()).toList(),
            "older",
            more ? "/jobs?before=" + before : ""));
  }

  private void show(Context context) {
    User user = layout.user(context).requireReader();
    String id = context.pathParam("id");
    // Running ones first, so that one that ends meanwhile is among the reports.
    Optional<AttemptState> running = backend.attempts().inProgress(id);
    Optional<Job> finished = backend.gate().reports().find(id);
    Optional<AttemptState> current =
        running.filter(state ->
            state.getOffer().getAttempt().getNumber() > finished.map(Job::getAttempt).orElse(0));
    Job job =
        current
            .map(state -> backend.gate().liveReport(state, Optional.empty()).job())
            .or(() -> finished)
            .orElseThrow(() -> Statuses.notFound(ConsoleBackend.NO_SUCH_JOB));
    if (!user.mayRead(job.getSource())) {
      throw ConsoleBackend.notReadable(user);
    }
    render(
        context,
        user,
        job,
        current
            .map(state ->
                backend
                    .gate()
                    .liveReport(
                        state,
                        backend
                            .attempts()
                            .logsOf(
                                state.getOffer().getAttempt(),
                                TailLogsRequest.getDefaultInstance()))
                    .logs())
            .orElse(List.of()));
  }

  private void render(Context context, User user, Job job, List<LiveReport.Log> logs) {
    ArtifactStore store = backend.gate().artifacts();
    List<Item> items = store.of(job.getId(), job.getAttempt());
    List<Artifact> artifacts =
        items.stream()
            .map(item ->
                Artifact.newBuilder()
                    .setId(item.getId())
                    .setKind(item.getKind())
                    .setDecision(item.getDecision())
                    .setName(item.getName())
                    .setSize(item.getSize())
                    .build())
            .toList();
    var report =
        new Report(
            job.toBuilder().addAllArtifacts(artifacts).build(),
            artifacts.stream().filter(each -> store.hasBytes(each.getId())).toList(),
            Report.Contents.skipping(each -> backend.gate().preview(each.getId())),
            Report.Place.CONSOLE,
            items.stream().filter(Item::getUnsent).map(Item::getId).collect(Collectors.toSet()));
    boolean follows = !job.hasFinishedAt() && context.queryParam("paused") == null;
    if (follows) {
      context.header("Refresh", REFRESH_SECONDS);
    }
    layout.render(
        context,
        "job",
        Map.of(
            "report",
            report,
            "logs",
            logs,
            "follows",
            follows,
            "held",
            items.stream()
                .filter(item -> item.getDecision() == Decision.DECISION_HELD)
                .map(item -> backend.heldItem(item, user))
                .toList()));
  }
}
