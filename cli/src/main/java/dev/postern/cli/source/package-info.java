/** Turns the SOURCE argument into a git source or a snapshot. */
@NullMarked
package dev.postern.cli.source;

import org.jspecify.annotations.NullMarked;
