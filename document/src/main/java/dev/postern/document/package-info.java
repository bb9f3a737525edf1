/** Reads and writes protobuf messages as the YAML and JSON that people type. */
@NullMarked
package dev.postern.document;

import org.jspecify.annotations.NullMarked;
