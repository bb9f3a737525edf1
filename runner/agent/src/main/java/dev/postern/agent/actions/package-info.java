@NullMarked
package dev.postern.agent.actions;

import org.jspecify.annotations.NullMarked;
