/** The controller: its configuration and its wiring. */
@NullMarked
package dev.postern.controller;

import org.jspecify.annotations.NullMarked;
