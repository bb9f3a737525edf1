/** One tab: finding its elements, waiting for its work and noting its problems. */
@NullMarked
package dev.postern.agent.browser.page;

import org.jspecify.annotations.NullMarked;
