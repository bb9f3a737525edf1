package dev.postern.controller.sandbox;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Ticker;
import dev.postern.support.ErrorText;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns every sandbox. An attempt, the warm pool, the cache or the doctor may use one only while it
 * holds its {@link Lease}, and the sweep removes any sandbox that has no lease. Any thread may call
 * it.
 */
public final class SandboxRegistry {
  private static final Logger LOG = LoggerFactory.getLogger(SandboxRegistry.class);

  final SandboxDriver driver;
  final AgentLink.Dialer dialer;
  final Ticker ticker;
  private final Map<String, Lease> leases = new ConcurrentHashMap<>();

  public SandboxRegistry(SandboxDriver driver, AgentLink.Dialer dialer, Ticker ticker) {
    this.driver = driver;
    this.dialer = dialer;
    this.ticker = ticker;
  }

  /** Leases a name. The sandbox is made later, so that the sweep never finds it without a lease. */
  public Lease acquire(String name) {
    return register(new Lease(this, name, Optional.empty()));
  }

  /** Leases a sandbox that an earlier controller started, whose agent has this key. */
  public Lease adopt(String name, String agentPin) {
    return register(new Lease(this, name, Optional.of(agentPin)));
  }

  private Lease register(Lease lease) {
    checkState(leases.putIfAbsent(lease.name(), lease) == null, "%s is leased", lease.name());
    return lease;
  }

  void transfer(Lease from, Lease to) {
    checkState(leases.replace(from.name(), from, to), "the lease on %s has ended", from.name());
  }

  boolean isCurrent(Lease lease) {
    return lease.equals(leases.get(lease.name()));
  }

  void release(Lease lease) {
    try {
      driver.remove(lease.name());
    } catch (IOException e) {
      LOG.warn("The sandbox {} is left for the sweep: {}", lease.name(), ErrorText.of(e));
    } finally {
      leases.remove(lease.name(), lease);
    }
  }

  /** Every stored attempt must have its lease before the first sweep. */
  public void sweep() throws IOException {
    for (String name : driver.names()) {
      if (!leases.containsKey(name)) {
        LOG.info("Removing the stray sandbox {}", name);
        driver.remove(name);
      }
    }
  }

  /** Removes even the sandboxes that are leased. Their holders find them lost. */
  public void removeAll() throws IOException {
    for (String name : driver.names()) {
      driver.remove(name);
    }
  }
}
