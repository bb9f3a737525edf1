/** Screenshots and recordings, with sensitive text masked. */
@NullMarked
package dev.postern.agent.browser.evidence;

import org.jspecify.annotations.NullMarked;
