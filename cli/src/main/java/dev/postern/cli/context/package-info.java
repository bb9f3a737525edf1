/** What every command shares: the installation, exit codes and Ctrl-C. */
@NullMarked
package dev.postern.cli.context;

import org.jspecify.annotations.NullMarked;
