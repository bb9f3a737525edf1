package dev.postern.controller;

import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;

/**
 * What the controller takes from the process that it runs in.
 *
 * @param agentProgram what the local driver starts
 */
public record Host(Map<String, String> environment, Path agentProgram, InstantSource clock) {
  /** The environment holds secrets. */
  @Override
  public String toString() {
    return "Host[" + agentProgram + "]";
  }
}
