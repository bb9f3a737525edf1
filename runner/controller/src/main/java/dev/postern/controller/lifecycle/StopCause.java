package dev.postern.controller.lifecycle;

/** Why someone outside an attempt wants it to end early. */
public enum StopCause {
  /** The caller has cancelled the job. */
  CANCEL,
  /** The gateway has given the job to a later attempt, and takes nothing more from this one. */
  FENCE,
  /** The runner is frozen. */
  FREEZE
}
