/** Tries out a profile from inside a sandbox. */
@NullMarked
package dev.postern.agent.doctor;

import org.jspecify.annotations.NullMarked;
