package dev.postern.agent.checkout;

import java.time.Duration;

/** Lets time pass between two tries. */
public interface Sleeper {
  void sleep(Duration pause) throws InterruptedException;
}
