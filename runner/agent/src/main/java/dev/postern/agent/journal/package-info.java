/** What the agent tells the controller: numbered events, logs and evidence. */
@NullMarked
package dev.postern.agent.journal;

import org.jspecify.annotations.NullMarked;
