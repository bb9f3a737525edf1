package dev.postern.document;

import java.util.List;

/** A parsed YAML or JSON value that remembers its line. */
public sealed interface Node {
  int line();

  /** {@code tag} is the file's own on the value, such as !reset, or else empty. */
  record Entry(String key, int line, Node value, String tag) {
    Entry(String key, int line, Node value) {
      this(key, line, value, "");
    }
  }

  record Mapping(int line, List<Entry> entries) implements Node {}

  record Sequence(int line, List<Node> items) implements Node {}

  /**
   * The text as written: only the schema knows whether 1.10 is a number. {@code literal} is true if
   * it was written as a number or a boolean.
   */
  record Scalar(int line, String text, boolean literal) implements Node {}

  record Empty(int line) implements Node {}
}
