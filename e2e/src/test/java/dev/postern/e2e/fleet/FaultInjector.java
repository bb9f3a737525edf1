package dev.postern.e2e.fleet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.e2e.support.Daemon;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Submits jobs while it breaks things, in an order that the seed fixes. */
public final class FaultInjector {
  private static final int IN_FLIGHT = 48;

  /** Something to break. */
  public interface Fault {
    void strike() throws Exception;
  }

  private final Fleet fleet;
  private final Random random;
  private final Map<String, Fault> faults = new TreeMap<>();
  private final Map<String, Integer> struck = new TreeMap<>();

  public FaultInjector(Fleet fleet, long seed) {
    this.fleet = fleet;
    random = new Random(seed);
    add("kill a gateway", () -> any(fleet.gateways).kill());
    add("kill a controller", () -> any(fleet.runners).kill());
    add("kill the database", () -> fleet.database.primary().kill());
    add("fail over to a standby", fleet.database::failOver);
    add("lose the database and restore it", fleet::restoreTheDatabase);
    add(
        "lose a runner's disk and restore it",
        () -> fleet.restoreARunner(random.nextInt(fleet.runners.size())));
    add("fill a runner's disk", () -> fill("runner" + random.nextInt(fleet.runners.size())));
    add("fill a gateway's disk", () -> fill("gateway" + random.nextInt(fleet.gateways.size())));
    add("cut connections", fleet.balancer::cut);
    add(
        "stall connections",
        () -> fleet.balancer.stall(Duration.ofMillis(500 + random.nextInt(8000))));
    add("black-hole connections", fleet.balancer::blackHole);
  }

  public void add(String name, Fault fault) {
    faults.put(name, fault);
  }

  private void fill(String server) throws Exception {
    fleet.disks.get(server).fill();
    Thread.sleep(1000 + random.nextInt(5000));
    fleet.disks.get(server).makeRoom();
  }

  private Daemon any(List<Daemon> daemons) {
    return daemons.get(random.nextInt(daemons.size()));
  }

  /**
   * Returns the jobs' ids, once each fault has struck and the jobs have ended or have had their
   * time.
   *
   * @param real runs more jobs meanwhile, and returns their ids
   */
  public List<String> run(int jobs, Duration pause, Callable<List<String>> real) throws Exception {
    Random sizes = new Random(random.nextLong());
    List<String> ids = new CopyOnWriteArrayList<>();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      Future<?> scripted =
          threads.submit(() -> {
            for (int number = 0; number < jobs; number++) {
              for (long start = System.nanoTime();
                  number - fleet.announced.size() > IN_FLIGHT
                      && System.nanoTime() - start < Duration.ofSeconds(10).toNanos(); ) {
                Thread.sleep(20);
              }
              // One log in twenty takes several chunks to upload.
              int lines = 1 + sizes.nextInt(number % 20 == 0 ? 200_000 : 2000);
              ids.add(
                  fleet.submit(
                      "default",
                      "https://git.example/" + number % 7,
                      lines + "-" + sizes.nextInt(1500),
                      "" + lines));
            }
            return null;
          });
      Future<Boolean> pods = threads.submit(() -> ids.addAll(real.call()));
      for (Deque<String> round = new ArrayDeque<>();
          !scripted.isDone() || !pods.isDone() || struck.size() < faults.size(); ) {
        if (round.isEmpty()) {
          List<String> names = new ArrayList<>(faults.keySet());
          Collections.shuffle(names, random);
          round.addAll(names);
        }
        Thread.sleep(random.nextLong(pause.toMillis()));
        struck.merge(round.getFirst(), 1, Integer::sum);
        System.out.println(
            Instant.now()
                + " "
                + fleet.announced.size()
                + " jobs have ended; next: "
                + round.getFirst());
        faults.get(round.removeFirst()).strike();
        Thread.sleep(random.nextLong(pause.toMillis()));
        // The next fault waits for some jobs to get through, but not for all to be well again.
        int before = fleet.announced.size();
        long start = System.nanoTime();
        do {
          reviveAll();
          Thread.sleep(200);
        } while (fleet.announced.size() < Math.min(before + 5, ids.size())
            && System.nanoTime() - start < Duration.ofSeconds(30).toNanos());
      }
      scripted.get();
      pods.get();
    }
    for (long start = System.nanoTime();
        (!reviveAll() || !fleet.haveFinished(ids))
            && System.nanoTime() - start < Duration.ofMinutes(3).toNanos(); ) {
      Thread.sleep(500);
    }
    System.out.println("Faults: " + struck);
    return ids;
  }

  /**
   * As a supervisor would. A gateway that starts without its database exits, and is started again.
   * Says whether all are up.
   */
  @CanIgnoreReturnValue
  private boolean reviveAll() throws IOException {
    boolean allUp = true;
    for (Daemon each :
        Stream.of(List.of(fleet.database.primary()), fleet.gateways, fleet.runners)
            .flatMap(List::stream)
            .toList()) {
      allUp &= each.revive();
    }
    return allUp;
  }
}
