/** Sandboxes as pods. */
@NullMarked
package dev.postern.controller.sandbox.kubernetes;

import org.jspecify.annotations.NullMarked;
