/** Host names, address ranges and proxies, as the runner's parts all read them. */
@NullMarked
package dev.postern.support.network;

import org.jspecify.annotations.NullMarked;
