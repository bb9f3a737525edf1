/** How one replica's transactions wake the others. */
@NullMarked
package dev.postern.gateway.changes;

import org.jspecify.annotations.NullMarked;
