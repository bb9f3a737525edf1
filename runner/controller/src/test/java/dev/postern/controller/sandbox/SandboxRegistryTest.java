package dev.postern.controller.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Waiting;
import dev.postern.support.job.JobFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SandboxRegistryTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(90);

  private final FakeDriver driver = new FakeDriver();
  private Duration elapsed = Duration.ZERO;
  private final SandboxRegistry registry =
      new SandboxRegistry(
          driver,
          driver::dial,
          new Ticker() {
            @Override
            public long read() {
              return elapsed.toNanos();
            }
          });

  @AfterEach
  void close() {
    driver.close();
  }

  private static SandboxDriver.Request request(String name) {
    return new SandboxDriver.Request(name, null, "node-22", Instant.EPOCH, Instant.EPOCH);
  }

  @CanIgnoreReturnValue
  private Lease created(String name) throws JobFailure {
    Lease lease = registry.acquire(name);
    assertThat(lease.create(request(name))).isEmpty();
    return lease;
  }

  @Test
  void theSweepRemovesOnlySandboxesWithoutALease() throws Exception {
    created("leased");
    driver.add("stray");
    driver.add("adopted");
    registry.adopt("adopted", "key");

    registry.sweep();

    assertThat(driver.names()).containsExactly("adopted", "leased");
  }

  @Test
  void aNameHasOneLeaseAtATime() throws Exception {
    Lease first = created("a");
    assertThatThrownBy(() -> registry.acquire("a")).hasMessageContaining("is leased");

    first.release();
    created("a");
    first.release();

    assertThat(driver.names())
        .as("the old lease cannot remove the new sandbox")
        .containsExactly("a");
  }

  @Test
  void aTransferMovesTheSandboxAndItsLinkAndEndsTheOldLease() throws Exception {
    Lease pool = created("warm");
    AgentLink link = pool.awaitAgent(TIMEOUT, () -> true);

    Lease attempt = pool.transfer();
    pool.release();
    registry.sweep();

    assertThat(attempt.create(request("warm"))).isEmpty();
    assertThat(driver.creates).isOne();
    assertThat(attempt.awaitAgent(TIMEOUT, () -> false)).isSameAs(link);
    assertThat(link.identify("warm")).isNotEmpty();
    assertThatThrownBy(pool::transfer).hasMessageContaining("has ended");
    assertThatThrownBy(() -> pool.create(request("warm"))).hasMessageContaining("no lease");
    attempt.release();
    assertThat(driver.names()).isEmpty();
  }

  @Test
  void aSandboxThatCannotBeRemovedIsLeftForTheSweep() throws Exception {
    Lease lease = created("a");
    driver.removalFails = true;
    lease.release();
    assertThat(driver.names()).containsExactly("a");

    driver.removalFails = false;
    registry.sweep();

    assertThat(driver.names()).isEmpty();
  }

  @Test
  void aFreezeRemovesLeasedSandboxesAndTheirHoldersFindThemLost() throws Exception {
    Lease lease = created("a");

    registry.removeAll();

    assertThatThrownBy(() -> lease.connect(TIMEOUT))
        .isInstanceOfSatisfying(
            JobFailure.class,
            e -> assertThat(e.failureClass()).isEqualTo(FailureClass.FAILURE_CLASS_SANDBOX_LOST));
  }

  @Test
  void aRefusedSandboxIsAskedForAgainAndAnAdoptedOneNever() throws Exception {
    driver.quotaFull = true;
    Lease lease = registry.acquire("a");
    assertThat(lease.create(request("a"))).contains(Waiting.WAITING_QUOTA);
    driver.quotaFull = false;

    assertThat(lease.create(request("a"))).isEmpty();
    assertThat(registry.adopt("gone", "key").create(request("gone"))).isEmpty();

    assertThat(driver.names()).containsExactly("a");
  }

  @Test
  void theFirstKeyThatAnswersIsPinnedForEveryLaterDial() throws Exception {
    Lease lease = created("a");
    assertThat(lease.connect(TIMEOUT))
        .isEqualTo(new Lease.Contact.Pending(Waiting.WAITING_SCHEDULING));
    String pin = ((Lease.Contact.Connected) lease.connect(TIMEOUT)).pin();

    lease.disconnect();
    lease.transfer().connect(TIMEOUT);

    assertThat(driver.dials).containsExactly(Optional.empty(), Optional.of(pin));
  }

  @Test
  void anAgentIsGivenUpOnlyAfterItHasBeenOutOfReachForTheWholeTimeout() throws Exception {
    Lease lease = created("a");
    lease.awaitAgent(TIMEOUT, () -> true);
    lease.disconnect();
    Duration almost = TIMEOUT.minusSeconds(1);
    for (int outage = 0; outage < 2; outage++) {
      driver.unreachable = true;
      assertThat(lease.connect(TIMEOUT)).isInstanceOf(Lease.Contact.Pending.class);
      elapsed = elapsed.plus(almost);
      assertThat(lease.connect(TIMEOUT)).isInstanceOf(Lease.Contact.Pending.class);
      driver.unreachable = false;
      assertThat(lease.connect(TIMEOUT)).isInstanceOf(Lease.Contact.Connected.class);
      lease.disconnect();
    }

    driver.unreachable = true;
    lease.connect(TIMEOUT);
    elapsed = elapsed.plus(TIMEOUT);

    assertThatThrownBy(() -> lease.connect(TIMEOUT)).isInstanceOf(AgentLink.Broken.class);
  }
}
