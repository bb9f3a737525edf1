/** Runs the branch's own commands, through a shim on the other side of the boundary. */
@NullMarked
package dev.postern.agent.app;

import org.jspecify.annotations.NullMarked;
