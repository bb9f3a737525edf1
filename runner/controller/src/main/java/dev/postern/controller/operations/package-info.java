@NullMarked
package dev.postern.controller.operations;

import org.jspecify.annotations.NullMarked;
