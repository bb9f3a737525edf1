/** Whom the sandbox trusts, and its way out through the egress proxy. */
@NullMarked
package dev.postern.agent.network;

import org.jspecify.annotations.NullMarked;
