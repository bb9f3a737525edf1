/** The bytes of released artifacts. */
@NullMarked
package dev.postern.gateway.artifacts;

import org.jspecify.annotations.NullMarked;
