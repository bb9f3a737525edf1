/** The controller's process and its data directory. */
@NullMarked
package dev.postern.controller.context;

import org.jspecify.annotations.NullMarked;
