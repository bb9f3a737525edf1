/** Runs a project's own Playwright tests beside the application, and makes findings of them. */
@NullMarked
package dev.postern.agent.suite;

import org.jspecify.annotations.NullMarked;
