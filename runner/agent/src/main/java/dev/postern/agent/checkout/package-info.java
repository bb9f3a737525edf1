/** Gets exactly the commit that was asked for, with its submodules and LFS files. */
@NullMarked
package dev.postern.agent.checkout;

import org.jspecify.annotations.NullMarked;
