/** Sandboxes as processes on this machine, the application under bubblewrap. */
@NullMarked
package dev.postern.controller.sandbox.local;

import org.jspecify.annotations.NullMarked;
