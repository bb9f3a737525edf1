/** The users of one run: their browser contexts, credentials and navigation. */
@NullMarked
package dev.postern.agent.browser.user;

import org.jspecify.annotations.NullMarked;
