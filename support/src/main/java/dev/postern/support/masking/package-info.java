/** Finds and masks sensitive text: at the gate, and in the agent before it cuts or paints. */
@NullMarked
package dev.postern.support.masking;

import org.jspecify.annotations.NullMarked;
