/** Reviews, sessions and fixes as tools of the Model Context Protocol. */
@NullMarked
package dev.postern.cli.mcp;

import org.jspecify.annotations.NullMarked;
