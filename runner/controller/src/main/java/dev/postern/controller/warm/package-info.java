@NullMarked
package dev.postern.controller.warm;

import org.jspecify.annotations.NullMarked;
