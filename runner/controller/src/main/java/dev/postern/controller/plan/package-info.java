/** Turns a job into the stages that run it. No other package reads a job's kind. */
@NullMarked
package dev.postern.controller.plan;

import org.jspecify.annotations.NullMarked;
