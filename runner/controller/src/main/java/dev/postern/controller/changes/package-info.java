/** Compares what a review saw with what the review of its merge base saw. */
@NullMarked
package dev.postern.controller.changes;

import org.jspecify.annotations.NullMarked;
