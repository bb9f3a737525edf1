/** The queue: what callers may do with jobs, and what runners may report about them. */
@NullMarked
package dev.postern.gateway.jobs;

import org.jspecify.annotations.NullMarked;
