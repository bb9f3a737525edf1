/** The formats of signed jobs, signed steps and attestations. */
@NullMarked
package dev.postern.support.signing;

import org.jspecify.annotations.NullMarked;
