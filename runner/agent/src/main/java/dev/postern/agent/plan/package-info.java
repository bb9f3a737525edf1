/** Decides how to run the project, from its settings and its files. */
@NullMarked
package dev.postern.agent.plan;

import org.jspecify.annotations.NullMarked;
