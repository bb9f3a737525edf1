package dev.postern.agent.context;

/** Where the agent runs. */
public enum SandboxKind {
  /** With a network of its own, and the application and the browser in other containers. */
  POD,
  /** On a machine that it shares with other programs. */
  PROCESS
}
