/** The release gate and its outbox: the only way from a job's content to the tunnel. */
@NullMarked
package dev.postern.controller.release;

import org.jspecify.annotations.NullMarked;
