/** What must be masked before the gate, because a cut or a picture would hide it from the gate. */
@NullMarked
package dev.postern.agent.masking;

import org.jspecify.annotations.NullMarked;
