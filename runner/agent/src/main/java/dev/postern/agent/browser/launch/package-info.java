/** Starts Chromium, and owns the thread that uses it. */
@NullMarked
package dev.postern.agent.browser.launch;

import org.jspecify.annotations.NullMarked;
