/** Checking a release policy before it is in force. */
@NullMarked
package dev.postern.cli.policy;

import org.jspecify.annotations.NullMarked;
