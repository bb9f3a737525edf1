package dev.postern.controller.context;

import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import java.util.function.Consumer;

/**
 * What the controller takes from the process that it runs in.
 *
 * @param agentProgram what the local driver starts
 * @param ledgerLines gets each ledger entry and checkpoint, once it is on disk
 */
public record ProcessContext(
    Map<String, String> environment,
    Path agentProgram,
    InstantSource clock,
    Consumer<String> ledgerLines) {
  /** The environment holds secrets. */
  @Override
  public String toString() {
    return "ProcessContext[" + agentProgram + "]";
  }
}
