@NullMarked
package dev.postern.agent.context;

import org.jspecify.annotations.NullMarked;
