/** The gateway's pages, rendered on the server. */
@NullMarked
package dev.postern.gateway.dashboard;

import org.jspecify.annotations.NullMarked;
