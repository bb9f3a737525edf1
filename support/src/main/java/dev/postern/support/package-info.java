/** Small things that every part uses. */
@NullMarked
package dev.postern.support;

import org.jspecify.annotations.NullMarked;
