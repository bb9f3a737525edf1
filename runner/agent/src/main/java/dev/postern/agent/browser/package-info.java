/** Checks requirements in Chromium. */
@NullMarked
package dev.postern.agent.browser;

import org.jspecify.annotations.NullMarked;
