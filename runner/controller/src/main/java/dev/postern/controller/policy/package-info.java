/** The customer's release policy: reading it, and asking it. */
@NullMarked
package dev.postern.controller.policy;

import org.jspecify.annotations.NullMarked;
