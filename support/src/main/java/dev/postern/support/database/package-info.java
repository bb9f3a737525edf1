/** SQLite and PostgreSQL. */
@NullMarked
package dev.postern.support.database;

import org.jspecify.annotations.NullMarked;
