/** Gives a sandbox TCP ports of its own on a shared machine, by intercepting system calls. */
@NullMarked
package dev.postern.agent.ports;

import org.jspecify.annotations.NullMarked;
