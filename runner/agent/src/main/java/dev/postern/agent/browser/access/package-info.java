/**
 * The application under test: what its steps may read and reach, and which of its texts are secret.
 */
@NullMarked
package dev.postern.agent.browser.access;

import org.jspecify.annotations.NullMarked;
