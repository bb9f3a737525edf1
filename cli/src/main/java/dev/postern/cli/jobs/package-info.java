/** postern jobs. */
@NullMarked
package dev.postern.cli.jobs;

import org.jspecify.annotations.NullMarked;
