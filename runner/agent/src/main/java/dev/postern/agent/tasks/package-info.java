/** Runs the job: one task class for each kind of job, and the steps that the tasks share. */
@NullMarked
package dev.postern.agent.tasks;

import org.jspecify.annotations.NullMarked;
