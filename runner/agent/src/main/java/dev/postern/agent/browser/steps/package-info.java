/** Takes a requirement's steps: input, expectations, requests and comparisons. */
@NullMarked
package dev.postern.agent.browser.steps;

import org.jspecify.annotations.NullMarked;
