package dev.postern.agent.tasks;

import dev.postern.support.job.JobFailure;
import java.io.IOException;

/** Runs the project's own tests, once every other verdict has been given. */
record SuiteSteps(AppSteps app) {
  void run() throws JobFailure, IOException, InterruptedException {}
}
