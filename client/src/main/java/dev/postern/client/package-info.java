/**
 * Calls a Postern gateway, and checks its webhook calls. Start at {@link
 * dev.postern.client.GatewayClient}.
 */
@NullMarked
package dev.postern.client;

import org.jspecify.annotations.NullMarked;
