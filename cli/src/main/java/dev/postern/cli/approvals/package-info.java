/** Deciding on held items from a terminal. */
@NullMarked
package dev.postern.cli.approvals;

import org.jspecify.annotations.NullMarked;
