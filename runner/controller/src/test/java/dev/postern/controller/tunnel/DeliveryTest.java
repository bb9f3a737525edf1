package dev.postern.controller.tunnel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.postern.controller.release.OutboxFixture;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Event;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tuple;
import net.jqwik.api.Tuple.Tuple2;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;

/** Delivery is at least once, and the gateway applies each event once. */
class DeliveryTest {
  enum Action {
    ADD_PHASE,
    ADD_ARTIFACT,
    AWAIT_ARRIVAL,
    ACKNOWLEDGE,
    BREAK,
    RESTART
  }

  private Path directory;
  private OutboxFixture events;
  private int jobs;

  @BeforeProperty
  void open() throws IOException {
    directory = Files.createTempDirectory("postern-delivery");
    events = new OutboxFixture(directory);
  }

  @AfterProperty
  void close() throws IOException {
    events.close();
    Directories.delete(directory);
  }

  @Provide
  Arbitrary<List<Tuple2<Action, Integer>>> steps() {
    return Combinators.combine(Arbitraries.of(Action.class), Arbitraries.of(0, 1))
        .as(Tuple::of)
        .list()
        .ofMinSize(4)
        .ofMaxSize(14);
  }

  /** Not shrunk, since a failure may take a long wait to show. */
  @Property(tries = 15, seed = "1", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void afterAnyBreaksAndRestartsEachAttemptsEventsArriveWholeInOrderWithOneResult(
      @ForAll("steps") List<Tuple2<Action, Integer>> steps) throws Exception {
    List<AttemptId> attempts =
        List.of(TunnelFixture.attempt("job" + jobs++), TunnelFixture.attempt("job" + jobs++));
    ListMultimap<AttemptId, Event.KindCase> added = ArrayListMultimap.create();
    try (var runner = new TunnelFixture(events.outbox(), directory)) {
      FakeGateway gateway = runner.gateway;
      runner.start();
      for (Tuple2<Action, Integer> step : steps) {
        AttemptId attempt = attempts.get(step.get2());
        switch (step.get1()) {
          case ADD_PHASE -> {
            events.addPhase(attempt);
            added.put(attempt, Event.KindCase.PHASE_STARTED);
          }
          case ADD_ARTIFACT -> {
            events.addArtifact(attempt, ("log " + added.size()).getBytes(UTF_8));
            added.put(attempt, Event.KindCase.ARTIFACT);
          }
          case AWAIT_ARRIVAL ->
              runner.until("the events so far", () -> gateway.applied.size() == added.size());
          case ACKNOWLEDGE -> gateway.acknowledge(attempt, gateway.appliedOf(attempt).size());
          case BREAK -> {
            runner.breakStream();
            runner.reconnect();
          }
          case RESTART -> runner.restart();
        }
      }
      for (AttemptId attempt : attempts) {
        events.addResult(attempt);
        added.put(attempt, Event.KindCase.RESULT);
      }
      // The results are in flight at one last restart, so that they may arrive twice.
      runner.restart();
      runner.until("every event", () -> gateway.applied.size() == added.size());

      for (AttemptId attempt : attempts) {
        assertThat(gateway.appliedOf(attempt))
            .map(Event::getKindCase)
            .isEqualTo(added.get(attempt));
        gateway.acknowledge(attempt, added.get(attempt).size());
      }
      runner.sync();
      assertThat(events.outbox().waiting()).isEmpty();
      assertThat(gateway.protocolErrors).isEmpty();
    }
  }
}
