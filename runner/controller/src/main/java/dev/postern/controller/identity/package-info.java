@NullMarked
package dev.postern.controller.identity;

import org.jspecify.annotations.NullMarked;
