/** Where jobs run: what every driver must do. */
@NullMarked
package dev.postern.controller.sandbox;

import org.jspecify.annotations.NullMarked;
