/** A gateway and a runner inside the command, for reviews on this machine. */
@NullMarked
package dev.postern.cli.local;

import org.jspecify.annotations.NullMarked;
