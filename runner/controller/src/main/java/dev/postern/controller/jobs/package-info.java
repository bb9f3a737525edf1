/** Runs attempts from offer to result, across restarts. */
@NullMarked
package dev.postern.controller.jobs;

import org.jspecify.annotations.NullMarked;
