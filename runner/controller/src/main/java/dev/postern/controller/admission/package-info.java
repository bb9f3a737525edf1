/** Decides, from the customer's profiles alone, whether a job may run and with what. */
@NullMarked
package dev.postern.controller.admission;

import org.jspecify.annotations.NullMarked;
