/** The gateway's end of the tunnel. */
@NullMarked
package dev.postern.gateway.tunnel;

import org.jspecify.annotations.NullMarked;
