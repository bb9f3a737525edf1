/** Repository settings at a gateway. */
@NullMarked
package dev.postern.cli.repositories;

import org.jspecify.annotations.NullMarked;
