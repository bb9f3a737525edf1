/** The rules of a job that the gateway, the controller, the agent and the command all apply. */
@NullMarked
package dev.postern.support.job;

import org.jspecify.annotations.NullMarked;
