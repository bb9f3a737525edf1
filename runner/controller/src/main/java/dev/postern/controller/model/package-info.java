/** The customer's model: its settings, its APIs, and the loop in which it uses tools. */
@NullMarked
package dev.postern.controller.model;

import org.jspecify.annotations.NullMarked;
