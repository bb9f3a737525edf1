/** The forward proxy through which sandboxes reach the hosts that their grant names. */
@NullMarked
package dev.postern.egress;

import org.jspecify.annotations.NullMarked;
