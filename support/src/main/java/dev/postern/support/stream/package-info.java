/** Server streams written as plain sequential code. */
@NullMarked
package dev.postern.support.stream;

import org.jspecify.annotations.NullMarked;
