/** Taking a runner out of service, for a while or for good. */
@NullMarked
package dev.postern.controller.drain;

import org.jspecify.annotations.NullMarked;
