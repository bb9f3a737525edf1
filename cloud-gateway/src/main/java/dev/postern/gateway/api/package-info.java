/** The caller's API, over gRPC and REST. */
@NullMarked
package dev.postern.gateway.api;

import org.jspecify.annotations.NullMarked;
