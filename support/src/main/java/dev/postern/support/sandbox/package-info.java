/** What a driver and the agent in its sandbox agree on before they can talk. */
@NullMarked
package dev.postern.support.sandbox;

import org.jspecify.annotations.NullMarked;
