/** postern gateway and postern runner. */
@NullMarked
package dev.postern.cli.serve;

import org.jspecify.annotations.NullMarked;
