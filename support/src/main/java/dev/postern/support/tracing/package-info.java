/** OpenTelemetry traces of jobs. */
@NullMarked
package dev.postern.support.tracing;

import org.jspecify.annotations.NullMarked;
