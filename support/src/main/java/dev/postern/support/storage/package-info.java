/** Files, blobs, the database and encryption at rest. */
@NullMarked
package dev.postern.support.storage;

import org.jspecify.annotations.NullMarked;
