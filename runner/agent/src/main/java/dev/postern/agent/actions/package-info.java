/** Takes the actions of a session or a model, and carries out those in the workspace. */
@NullMarked
package dev.postern.agent.actions;

import org.jspecify.annotations.NullMarked;
