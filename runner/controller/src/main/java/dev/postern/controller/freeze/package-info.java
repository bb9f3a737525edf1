/** The one switch that stops everything. */
@NullMarked
package dev.postern.controller.freeze;

import org.jspecify.annotations.NullMarked;
