/** The cloud gateway: its configuration, its data and its wiring. */
@NullMarked
package dev.postern.gateway;

import org.jspecify.annotations.NullMarked;
