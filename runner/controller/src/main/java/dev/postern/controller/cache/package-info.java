/**
 * The dependency cache: who may read and write which, where it is kept, and moving it to and from
 * sandboxes.
 */
@NullMarked
package dev.postern.controller.cache;

import org.jspecify.annotations.NullMarked;
