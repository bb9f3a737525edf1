/**
 * Actions that come one at a time, from a session or a model, and the work on files and commands
 * that they ask for.
 */
@NullMarked
package dev.postern.agent.desk;

import org.jspecify.annotations.NullMarked;
