/** The signed, hash-chained record of what was decided. */
@NullMarked
package dev.postern.controller.ledger;

import org.jspecify.annotations.NullMarked;
