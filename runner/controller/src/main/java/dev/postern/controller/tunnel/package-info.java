/** The runner's end of the tunnel. It dials out, and sends only what the gate released. */
@NullMarked
package dev.postern.controller.tunnel;

import org.jspecify.annotations.NullMarked;
