@NullMarked
package dev.postern.controller.context;

import org.jspecify.annotations.NullMarked;
