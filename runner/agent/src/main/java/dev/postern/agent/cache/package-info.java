/** The dependency cache in the sandbox: what belongs in it, and packing and unpacking it safely. */
@NullMarked
package dev.postern.agent.cache;

import org.jspecify.annotations.NullMarked;
