/** The GitHub App: pull requests in, check runs out, and tokens for git. */
@NullMarked
package dev.postern.gateway.github;

import org.jspecify.annotations.NullMarked;
