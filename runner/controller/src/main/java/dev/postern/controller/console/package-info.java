/** The console and its API, for the customer's own people. It listens on loopback only. */
@NullMarked
package dev.postern.controller.console;

import org.jspecify.annotations.NullMarked;
