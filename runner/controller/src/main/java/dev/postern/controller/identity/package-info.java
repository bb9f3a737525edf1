/** Who a person is, and what they may do in the console. */
@NullMarked
package dev.postern.controller.identity;

import org.jspecify.annotations.NullMarked;
