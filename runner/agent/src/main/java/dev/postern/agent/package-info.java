/** The agent: one process that runs one job in one sandbox. */
@NullMarked
package dev.postern.agent;

import org.jspecify.annotations.NullMarked;
