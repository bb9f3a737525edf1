/** What every part of the agent may know about its sandbox. */
@NullMarked
package dev.postern.agent.context;

import org.jspecify.annotations.NullMarked;
