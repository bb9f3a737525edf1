/** Removes known secrets from text, in one pass. */
@NullMarked
package dev.postern.controller.masking;

import org.jspecify.annotations.NullMarked;
