/**
 * The forward proxy through which sandboxes reach the hosts that their grant names, and the package
 * gateway.
 */
@NullMarked
package dev.postern.egress;

import org.jspecify.annotations.NullMarked;
