package dev.postern.controller.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.controller.lifecycle.State;
import dev.postern.controller.lifecycle.StopCause;
import dev.postern.controller.lifecycle.StoredStates;
import dev.postern.controller.sandbox.FakeDriver;
import dev.postern.document.Labels;
import dev.postern.document.Times;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.FailureClass;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Outcome;
import dev.postern.proto.Waiting;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Offer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import net.jqwik.api.statistics.Statistics;
import org.awaitility.Awaitility;

/** Runs real attempts one step at a time, with faults and restarts between and inside the steps. */
class AttemptTest {
  enum Job {
    REVIEW,
    REVIEW_IN_ANOTHER_RUNTIME,
    FIX,
    FIX_IN_ANOTHER_RUNTIME
  }

  enum Action {
    STEP,
    // These may delay a job, and must not change its result.
    RESTART,
    UPGRADE_FROM_FIRST_RELEASE,
    CRASH_SOON,
    BREAK_LINKS,
    TOGGLE_QUOTA,
    TOGGLE_REMOVAL,
    SWEEP,
    APPROVE,
    // These may end it.
    CANCEL,
    FENCE,
    FREEZE,
    PASS_DEADLINE,
    LOSE_SANDBOXES,
    REJECT
  }

  private RunnerFixture runner;
  private int jobs;

  @BeforeProperty
  void open() throws IOException {
    runner = new RunnerFixture();
  }

  @AfterProperty
  void close() throws IOException {
    runner.close();
  }

  private static Arbitrary<List<Action>> mostlySteps(Set<Action> others) {
    return Arbitraries.frequencyOf(
            Tuple.of(1, Arbitraries.just(Action.STEP)), Tuple.of(1, Arbitraries.of(others)))
        .list()
        .ofMinSize(10)
        .ofMaxSize(60);
  }

  @Provide
  Arbitrary<List<Action>> harmless() {
    return mostlySteps(EnumSet.range(Action.RESTART, Action.APPROVE));
  }

  /** A harmless start, so that what ends a job strikes in every state. */
  @Provide
  Arbitrary<List<Action>> any() {
    return Combinators.combine(
            harmless(),
            Arbitraries.integers().between(0, 40),
            mostlySteps(EnumSet.allOf(Action.class)))
        .as((start, length, rest) ->
            Stream.concat(start.stream().limit(length), rest.stream()).toList());
  }

  @Property(tries = 150, seed = "1", edgeCases = EdgeCasesMode.NONE)
  void afterAnyEventsAndRestartsThereIsOneResultAndNoSandbox(
      @ForAll Job job, @ForAll("any") List<Action> actions) throws Exception {
    Run run = new Run(job);

    List<Event> events = run.perform(actions);

    if (run.stops.contains(StopCause.FENCE)) {
      assertThat(events).isEmpty();
    } else {
      assertThat(events)
          .filteredOn(event -> event.hasResult() || event.hasAbandoned())
          .containsExactly(events.getLast());
      assertThat(events).filteredOn(Event::hasAccepted).hasSizeLessThan(2);
      Event last = events.getLast();
      Statistics.collect(last.hasResult() ? Labels.of(last.getResult().getOutcome()) : "abandoned");
      // The actions must really reach each kind of ending.
      Statistics.coverage(seen ->
          Stream.of("passed", "error", "cancelled", "expired", "abandoned")
              .forEach(ending -> seen.check(ending).count(count -> count >= 3)));
    }
    Awaitility.await().pollDelay(Duration.ZERO).until(() -> run.driver.names().isEmpty());
    assertThat(runner.store.all()).isEmpty();
    assertThat(runner.gate.artifacts().held()).isEmpty();
  }

  @Property(tries = 100, seed = "1", edgeCases = EdgeCasesMode.NONE)
  void restartsAndOutagesNeitherChangeTheResultNorRepeatWork(
      @ForAll Job job, @ForAll("harmless") List<Action> actions) throws Exception {
    Run run = new Run(job);

    List<Event> events = run.perform(actions);

    assertThat(events.getLast().getResult().getOutcome()).isEqualTo(Outcome.OUTCOME_PASSED);
    assertThat(events.getLast().getResult().getFindingsList()).hasSize(1);
    assertThat(events).filteredOn(Event::hasCommit).hasSize(1);
    assertThat(events).filteredOn(Event::hasPushed).hasSize(run.isFix ? 1 : 0);
    assertThat(events)
        .filteredOn(event -> event.getArtifact().getKind() == ArtifactKind.ARTIFACT_KIND_LOG)
        .extracting(event -> event.getArtifact().getName())
        .containsExactly("setup.log", "review.log");
    assertThat(run.started)
        .containsExactlyElementsOf(
            switch (job) {
              case REVIEW -> List.of("");
              case REVIEW_IN_ANOTHER_RUNTIME -> List.of("", "-b");
              case FIX -> List.of("", "-p");
              case FIX_IN_ANOTHER_RUNTIME -> List.of("", "-b", "-p");
            });
  }

  @Example
  void aRejectedPatchIsNotPushed() throws Exception {
    Run run = new Run(Job.FIX);
    List<Action> actions = new ArrayList<>(Collections.nCopies(20, Action.STEP));
    actions.add(Action.REJECT);

    List<Event> events = run.perform(actions);

    assertThat(events).extracting(Event::getWaiting).contains(Waiting.WAITING_APPROVAL);
    assertThat(events.getLast().getResult().getFailure().getFailureClass())
        .isEqualTo(FailureClass.FAILURE_CLASS_FIX_REFUSED);
    assertThat(run.started).containsExactly("");
  }

  @Example
  void aHeldPatchIsNotPushedOnceItsProfileForbidsIt() throws Exception {
    assertThat(failureAfterChange("shop", "allow.fixes = false")).contains("allow.fixes");
    assertThat(failureAfterChange("shop", "fixes.protectedBranches = [topic]"))
        .contains("protects topic");
    assertThat(failureAfterChange("shop", "repositories = [\"https://other.example/*\"]"))
        .contains("No profile");
    assertThat(failureAfterChange("renamed", "")).contains("another profile");
  }

  private String failureAfterChange(String profile, String settings) throws Exception {
    Run run = heldFix();
    runner.configure(profile, settings);

    List<Event> events = run.perform(List.of(Action.RESTART, Action.APPROVE));

    assertThat(run.started).containsExactly("");
    runner.configure("shop", "");
    return events.getLast().getResult().getFailure().getMessage();
  }

  @Example
  void aPushGetsThePathsThatWereProtectedWhileItWaited() throws Exception {
    Run run = heldFix();
    List<String> paths = new ArrayList<>();
    run.driver.onStart =
        (_, assignment) -> paths.addAll(assignment.getRepair().getProtectedPathsList());
    runner.configure("shop", "fixes.protectedPaths = [keys]");

    var _ = run.perform(List.of(Action.RESTART));

    assertThat(paths).containsExactly("keys");
  }

  private Run heldFix() throws Exception {
    Run run = new Run(Job.FIX);
    for (int step = 0; step < 20; step++) {
      run.perform(Action.STEP);
    }
    assertThat(runner.gate.artifacts().held()).hasSize(1);
    return run;
  }

  @Example
  void anErrorOnTheAttemptsThreadLeavesNoSandbox() throws Exception {
    Run run = new Run(Job.REVIEW);
    run.perform(Action.STEP);
    run.perform(Action.STEP);
    assertThat(run.driver.names()).hasSize(1);
    run.driver.crashIn = 1;

    run.attempt.orElseThrow().run();

    assertThat(run.driver.names()).isEmpty();
  }

  /** One job, from its offer to its result. */
  private final class Run {
    final FakeDriver driver = new FakeDriver();
    final Set<StopCause> stops = EnumSet.noneOf(StopCause.class);
    final boolean isFix;

    /** The suffix of each sandbox whose agent got a task. */
    final List<String> started = new ArrayList<>();

    private final AttemptId id =
        AttemptId.newBuilder().setJobId("job" + ++jobs).setNumber(1).build();
    private AttemptDependencies controller;
    private Optional<Attempt> attempt = Optional.empty();
    private boolean approved;
    private boolean pushedUnapproved;
    private boolean mayHaveStrays;

    Run(Job job) {
      isFix = job == Job.FIX || job == Job.FIX_IN_ANOTHER_RUNTIME;
      driver.runtimeWanted = job == Job.REVIEW || job == Job.FIX ? "node-22" : "node-24";
      driver.onStart =
          (sandbox, assignment) -> {
            started.add(sandbox.replace("postern-" + id.getJobId() + "-1", ""));
            pushedUnapproved |= assignment.getRepair().getPush() && !approved;
          };
      JobSpec.Builder spec = JobSpec.newBuilder();
      spec.getSourceBuilder().getGitBuilder().setUrl("https://git.example/shop").setRef("topic");
      if (isFix) {
        spec.getFixBuilder().setPatch("+a line");
      }
      runner.store.save(
          StoredStates.write(
                  new State.Offered(),
                  AttemptState.newBuilder()
                      .setOffer(Offer.newBuilder().setAttempt(id).setSpec(spec))
                      .setReceivedAt(Times.toProto(runner.now)))
              .build());
      restart();
    }

    /** After the actions, every fault is put right and the job runs to its end. */
    List<Event> perform(List<Action> actions) throws Exception {
      for (Action action : actions) {
        try {
          perform(action);
        } catch (FakeDriver.Crash _) {
          restart();
        } catch (IOException e) {
          assertThat(driver.removalFails).as("%s", e).isTrue();
        }
      }
      driver.crashIn = 0;
      driver.quotaFull = false;
      driver.removalFails = false;
      for (int steps = 0; isUnfinished(); steps++) {
        assertThat(steps).as("steps without a fault").isLessThan(60);
        perform(Action.APPROVE);
        perform(Action.STEP);
      }
      // Without a restart or a failed removal, the result comes only once the sandbox has gone.
      if (mayHaveStrays) {
        perform(Action.SWEEP);
      }
      assertThat(pushedUnapproved).isFalse();
      return runner.sent(id);
    }

    private boolean isUnfinished() {
      return attempt.filter(running -> !running.isReported()).isPresent();
    }

    private void perform(Action action) throws Exception {
      switch (action) {
        case STEP -> {
          if (isUnfinished()) {
            driver.advance();
            runner.now = runner.now.plus(attempt.get().step());
          }
        }
        case RESTART -> restart();
        case UPGRADE_FROM_FIRST_RELEASE -> {
          runner
              .store
              .all()
              .forEach(stored ->
                  runner.store.save(
                      stored.toBuilder().clearStatus().clearStage().clearReplaced().build()));
          restart();
        }
        case CRASH_SOON -> driver.crashIn = 1 + jobs % 7;
        case BREAK_LINKS -> driver.breakLinks();
        case TOGGLE_QUOTA -> driver.quotaFull = !driver.quotaFull;
        case TOGGLE_REMOVAL -> {
          driver.removalFails = !driver.removalFails;
          mayHaveStrays = true;
        }
        case SWEEP -> controller.sandboxes().sweep();
        case APPROVE -> {
          approved |= !runner.gate.artifacts().held().isEmpty();
          runner.decideAllThatIsHeld(true);
        }
        case REJECT -> runner.decideAllThatIsHeld(false);
        case CANCEL -> stop(StopCause.CANCEL);
        case FENCE -> {
          stop(StopCause.FENCE);
          runner.gate.discard(id);
        }
        case FREEZE -> {
          stop(StopCause.FREEZE);
          controller.sandboxes().removeAll();
        }
        case PASS_DEADLINE -> runner.now = runner.now.plus(Duration.ofHours(1));
        case LOSE_SANDBOXES -> driver.close();
      }
    }

    private void stop(StopCause cause) {
      stops.add(cause);
      attempt.ifPresent(running -> running.requestStop(cause));
    }

    /**
     * The gateway repeats its cancellations and fences on a new stream, and a freeze is on disk.
     */
    private void restart() {
      mayHaveStrays |= attempt.isPresent();
      attempt.ifPresent(old -> old.sandbox().disconnect());
      controller = runner.start(driver);
      attempt =
          runner.store.all().stream()
              .filter(stored -> stored.getOffer().getAttempt().equals(id))
              .map(stored -> new Attempt(controller, stored))
              .findFirst();
      List.copyOf(stops).forEach(this::stop);
    }
  }
}
