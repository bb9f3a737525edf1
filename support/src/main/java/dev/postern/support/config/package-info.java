/** Reads operators' HOCON files strictly. */
@NullMarked
package dev.postern.support.config;

import org.jspecify.annotations.NullMarked;
