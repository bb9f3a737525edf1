/** Keeps sandboxes ready before there is a job. */
@NullMarked
package dev.postern.controller.warm;

import org.jspecify.annotations.NullMarked;
