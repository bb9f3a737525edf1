/** Sources that are uploaded as a zip. */
@NullMarked
package dev.postern.support.snapshot;

import org.jspecify.annotations.NullMarked;
