/** The state machine of an attempt. It does no I/O. */
@NullMarked
package dev.postern.controller.lifecycle;

import org.jspecify.annotations.NullMarked;
