/** What each job on a repository gets from the gateway: its pool, settings and secrets. */
@NullMarked
package dev.postern.gateway.repositories;

import org.jspecify.annotations.NullMarked;
