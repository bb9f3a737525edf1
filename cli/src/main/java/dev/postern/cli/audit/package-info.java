/** Reading, exporting and checking a runner's ledger. */
@NullMarked
package dev.postern.cli.audit;

import org.jspecify.annotations.NullMarked;
