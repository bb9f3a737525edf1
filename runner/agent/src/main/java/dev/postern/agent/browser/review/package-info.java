/** Turns requirements, sessions and the built-in checks into findings. */
@NullMarked
package dev.postern.agent.browser.review;

import org.jspecify.annotations.NullMarked;
