/** Options that several commands take, and the gateway or runner that they select. */
@NullMarked
package dev.postern.cli.options;

import org.jspecify.annotations.NullMarked;
