package dev.postern.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.proto.Outcome;
import dev.postern.proto.api.CancelJobRequest;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobServiceGrpc;
import dev.postern.proto.api.JobState;
import dev.postern.proto.api.ListJobsRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which jobs and check runs GitHub's events lead to. No runner takes the jobs. */
class GitHubEventsTest {
  private static final String FIRST = "a".repeat(40);
  private static final String SECOND = "b".repeat(40);

  private Path directory;
  private FakeHook hook;
  private TestGateway gateway;
  private JobServiceGrpc.JobServiceBlockingStub api;

  /** Each event is a second later than the one that was made before it. */
  private int seconds;

  @BeforeEach
  void startHook(@TempDir Path temporary) throws IOException {
    directory = temporary;
    hook = new FakeHook();
  }

  private void start(String storage) throws Exception {
    gateway = new TestGateway(directory, storage + hook.settings(directory));
    hook.gateway = gateway;
    api = gateway.api(gateway.token("acme"));
    String admin = gateway.adminToken();
    assertThat(gateway.call(admin, "PUT", "/v1/admin/tenants/acme/github/acme", "").statusCode())
        .isEqualTo(200);
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
    hook.close();
  }

  @Test
  void eachBaseKeepsItsOwnReviewAndRerun() throws Exception {
    start("");
    String forMain = review(pull("opened", 1, FIRST, "main", Map.of()));
    String forWeak = review(pull("opened", 2, FIRST, "weak", Map.of()));
    assertThat(unfinished()).containsExactly("weak", "main");

    cancel(forMain);
    cancel(forWeak);
    FakeHook.Event rerun =
        event("check_run", "rerequested", Map.of("head_sha", FIRST, "external_id", forMain));
    String again = review(rerun);
    assertThat(unfinished()).containsExactly("main");
    cancel(again);
    assertThat(review(rerun)).as("the same delivery").isEqualTo(again);

    hook.deliver(event("check_suite", "rerequested", Map.of("head_sha", FIRST)));
    assertThat(unfinished()).containsExactlyInAnyOrder("weak", "main");
  }

  @Test
  void anotherBaseOrAStackTakesThePlaceOfThePullRequestsReview() throws Exception {
    start("");
    FakeHook.Event opened = pull("opened", 1, FIRST, "weak", Map.of());
    review(opened);
    seconds--;
    review(pull("edited", 1, FIRST, "next", Map.of()));
    hook.deliver(opened);
    assertThat(unfinished()).as("after a repeat from the same second").containsExactly("next");

    Map<String, ?> stack = Map.of("stack", Map.of("base", Map.of("ref", "main")));
    review(pull("stacked", 1, FIRST, "next", stack));
    assertThat(hook.deliver(pull("edited", 1, FIRST, "main", stack))).contains("as they were");
    assertThat(unfinished()).containsExactly("main");
    assertThat(hook.deliver(pull("opened", 2, FIRST, "", Map.of()))).contains("has no base.ref");
  }

  @Test
  void aForkDoesNotReplaceTheCheckOfABranch() throws Exception {
    start("");
    Map<String, ?> fork = Map.of("head", Map.of("sha", FIRST, "repo", Map.of("id", 2)));
    review(pull("opened", 1, FIRST, "main", Map.of()));
    hook.deliver(pull("opened", 2, FIRST, "main", fork));
    assertThat(jobs()).hasSize(1);

    hook.deliver(pull("closed", 1, FIRST, "main", Map.of()));
    review(pull("reopened", 2, FIRST, "main", fork));
    assertThat(jobs().getFirst().getSource().getGit().getRef()).isEqualTo("refs/pull/2/head");
  }

  @Test
  void aJobThatWasReplacedMakesNoRunAfterItsSuccessors() throws Exception {
    start("");
    // GitHub is called no more until the clock moves.
    review(pull("opened", 1, SECOND, "main", Map.of()));
    Awaitility.await().until(() -> hook.runs.size() == 1);
    review(pull("opened", 2, FIRST, "main", Map.of()));
    String later = review(pull("opened", 3, FIRST, "main", head("other", FIRST)));
    cancel(later);
    String last = review(pull("opened", 4, FIRST, "next", Map.of()));

    passTimeUntil(Duration.ofSeconds(2), () -> hook.runs.toString().contains(last));
    assertThat(hook.runs.stream().skip(1))
        .containsExactly("Postern " + later, "Postern (next) " + last);
  }

  @Test
  void aDestroyedMergeGroupLosesOnlyItsOwnReview() throws Exception {
    start("");
    review(group("checks_requested", FIRST));
    review(group("checks_requested", SECOND));
    hook.deliver(group("destroyed", FIRST));
    hook.deliver(group("destroyed", "c".repeat(40)));
    assertThat(hook.deliver(group("checks_requested", "c".repeat(40)))).contains("A later event");
    assertThat(jobs())
        .extracting(Job::getOutcome)
        .containsExactly(Outcome.OUTCOME_UNSPECIFIED, Outcome.OUTCOME_CANCELLED);
  }

  @Test
  void twoReplicasAskOnceForEachMissedEvent() throws Exception {
    start(Storage.POSTGRES_AND_S3.settings());
    try (TestGateway other = new TestGateway(directory.resolve("other"), gateway.settings)) {
      Awaitility.await().until(() -> hook.readings.get() == 2);
      FakeHook.Event slow = pull("opened", 1, "c".repeat(40), "main", head("slow", "c".repeat(40)));
      hook.deliverSlowly(slow);
      hook.deliver(pull("opened", 3, FIRST, "", Map.of()));
      hook.reachesGateway = false;
      FakeHook.Event opened = pull("opened", 2, FIRST, "main", Map.of());
      FakeHook.Event pushed = pull("synchronize", 2, SECOND, "main", Map.of());
      for (var event : List.of(opened, pull("labeled", 2, FIRST, "main", Map.of()), pushed)) {
        hook.deliver(event);
      }
      hook.reachesGateway = true;

      other.advance(Duration.ofMinutes(2));
      gateway.advance(Duration.ofMinutes(2));
      Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> hook.askedFor.size() >= 3);
      int readings = hook.readings.get();
      passTimeUntil(Duration.ofMinutes(2), () -> hook.readings.get() >= readings + 2);
      assertThat(hook.askedFor).containsExactly(pushed, opened, slow);
      assertThat(jobs())
          .extracting(job -> job.getSource().getGit().getCommit())
          .containsExactly(SECOND, "c".repeat(40));
    }
  }

  @Test
  void aRedeliveryThatFailsIsAskedForAgain() throws Exception {
    start("");
    hook.reachesGateway = false;
    hook.deliver(pull("opened", 1, FIRST, "main", Map.of()));
    passTimeUntil(Duration.ofMinutes(1), () -> !hook.askedFor.isEmpty());
    assertThat(jobs()).isEmpty();
    hook.reachesGateway = true;
    passTimeUntil(Duration.ofMinutes(1), () -> jobs().size() == 1);
  }

  @ParameterizedTest
  @EnumSource
  void aRunOfAnEarlierFormatKeepsItsPlaceAndDoesNotStandForTheDefaultBranch(Storage storage)
      throws Exception {
    String settings = storage.settings();
    boolean shared = !settings.isEmpty();
    String url =
        shared
            ? settings.replaceFirst(
                "(?s).*?@([^\"]*).*", "jdbc:postgresql://$1?user=postern&password=p%40ss")
            : "jdbc:sqlite:" + directory.resolve("gateway.db");
    EarlierFormat.create(url, 5);
    Job.Builder old =
        Job.newBuilder().setId("old").setPool("default").setState(JobState.JOB_STATE_QUEUED);
    old.getSourceBuilder()
        .getGitBuilder()
        .setUrl(hook.url() + "/acme/shop")
        .setCommit(FIRST)
        .setBase("refs/heads/weak");
    try (Handle handle = Jdbi.open(url)) {
      handle.execute(
          "INSERT INTO jobs (id, tenant, pool, caller, owner, repository, ref, needs, turn, state, deadline, snapshot) VALUES ('old', 'acme', 'default', '', 'github', '', '', '', 0, 'queued', ?, ?)",
          Long.MAX_VALUE,
          old.build().toByteArray());
      handle.execute("INSERT INTO github_installations (id) VALUES (42)");
      handle.execute(
          "INSERT INTO check_runs (job_id, installation, repository, pull, head, event_at) VALUES ('old', 42, 'acme/shop', 1, ?, 1500)",
          FIRST);
    }
    start(settings);

    Awaitility.await().untilAsserted(() -> assertThat(hook.runs).contains("Postern (weak) old"));
    assertThat(hook.deliver(pull("opened", 1, SECOND, "weak", Map.of()))).contains("A later event");
    hook.deliver(pull("closed", 1, FIRST, "weak", Map.of()));
    assertThat(unfinished()).isEmpty();
  }

  private void passTimeUntil(Duration step, Callable<Boolean> condition) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(300))
        .until(() -> {
          gateway.advance(step);
          return condition.call();
        });
  }

  /** Returns the id of the job that the event has started. */
  @CanIgnoreReturnValue
  private String review(FakeHook.Event event) throws Exception {
    String answer = hook.deliver(event);
    assertThat(answer).startsWith("The review is job ");
    return answer.replaceFirst("(?s).* (\\w+)\\..*", "$1");
  }

  private void cancel(String job) {
    var _ = api.cancelJob(CancelJobRequest.newBuilder().setId(job).build());
  }

  /** Newest first. */
  private List<Job> jobs() {
    return api.listJobs(ListJobsRequest.getDefaultInstance()).getJobsList();
  }

  /** The bases of the jobs that are still to run. */
  private List<String> unfinished() {
    return jobs().stream()
        .filter(job -> !job.hasFinishedAt())
        .map(job -> job.getSource().getGit().getBase().replace("refs/heads/", ""))
        .toList();
  }

  private static Map<String, ?> head(String branch, String commit) {
    return Map.of("head", Map.of("ref", branch, "sha", commit, "repo", Map.of("id", 1)));
  }

  private FakeHook.Event pull(
      String action, int number, String commit, String base, Map<String, ?> more) {
    Map<String, Object> pull = new HashMap<>(head("cart", commit));
    pull.put("number", number);
    pull.put("state", action.equals("closed") ? "closed" : "open");
    pull.put("updated_at", Instant.ofEpochSecond(++seconds).toString());
    pull.put("base", Map.of("ref", base));
    pull.putAll(more);
    return event("pull_request", action, pull);
  }

  private static FakeHook.Event group(String action, String commit) {
    return event(
        "merge_group",
        action,
        Map.of(
            "head_sha",
            commit,
            "head_ref",
            "refs/heads/gh-readonly-queue/main/pr-1-" + commit,
            "base_ref",
            "refs/heads/main"));
  }

  private static FakeHook.Event event(String type, String action, Map<String, ?> subject) {
    return new FakeHook.Event(
        type,
        Map.of(
            "action",
            action,
            "changes",
            action.equals("edited") ? Map.of("base", Map.of()) : Map.of(),
            "installation",
            Map.of("id", 42),
            "repository",
            Map.of("id", 1, "full_name", "acme/shop", "default_branch", "main"),
            type,
            subject));
  }
}
