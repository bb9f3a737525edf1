/** Plumbing for Playwright and Chromium's own protocol, and Postern's selector engine. */
@NullMarked
package dev.postern.agent.browser.driver;

import org.jspecify.annotations.NullMarked;
