/** What Postern's pages and terminal output share. */
@NullMarked
package dev.postern.support.page;

import org.jspecify.annotations.NullMarked;
