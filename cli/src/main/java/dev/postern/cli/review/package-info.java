/** postern review: from what the user typed to a job. */
@NullMarked
package dev.postern.cli.review;

import org.jspecify.annotations.NullMarked;
