/** Checks a runner's installation, from the controller and from inside real sandboxes. */
@NullMarked
package dev.postern.controller.doctor;

import org.jspecify.annotations.NullMarked;
