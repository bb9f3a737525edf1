/** The gateway's REST API, as the command uses it. */
@NullMarked
package dev.postern.cli.client;

import org.jspecify.annotations.NullMarked;
