package dev.postern.document;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.Message;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** A parsed YAML or JSON text, ready to be read as a message. */
public final class Document {
  static final int MAX_DEPTH = 32;

  private final String name;
  private final Node root;
  private final Map<String, Integer> lines = new HashMap<>();

  private Document(String name, Node root) {
    this.name = name;
    this.root = root;
  }

  /** {@code name} stands for the text in error messages. */
  public static Document yaml(String name, String text) {
    return new Document(name, new YamlNodes(name, text).parse());
  }

  public static Document json(String name, String text) {
    return new Document(name, JsonNodes.parse(name, text));
  }

  /** For a format that no message describes. */
  public Node root() {
    return root;
  }

  /** For what people wrote: an unknown key is an error that gives the nearest known one. */
  @CanIgnoreReturnValue
  public <B extends Message.Builder> B readInto(B builder) {
    new MessageReader(name, true, lines).read(root, builder, "");
    return builder;
  }

  /** For what a later release may have written: unknown keys and enum values are passed over. */
  @CanIgnoreReturnValue
  public <B extends Message.Builder> B readKnownInto(B builder) {
    new MessageReader(name, false, lines).read(root, builder, "");
    return builder;
  }

  /** Puts a problem with a message that was read from here at its line, or its parent's. */
  public InvalidInputException locate(Violation violation) {
    String path = violation.path();
    while (!path.isEmpty() && !lines.containsKey(path)) {
      path = path.substring(0, Math.max(0, Math.max(path.lastIndexOf('.'), path.lastIndexOf('['))));
    }
    return problem(name, lines.getOrDefault(path, 1), violation.describe());
  }

  static InvalidInputException problem(String name, int line, String message) {
    return new InvalidInputException(name + ", line " + line + ": " + message);
  }

  /** The text of each entry of a top-level object. */
  public Map<String, String> texts() {
    if (!(root instanceof Node.Mapping mapping)) {
      throw problem(name, root.line(), "must be an object, as in {\"path\": \"content\"}");
    }
    Map<String, String> texts = new LinkedHashMap<>();
    for (Node.Entry entry : mapping.entries()) {
      if (!(entry.value() instanceof Node.Scalar(_, String text, boolean literal)) || literal) {
        throw problem(name, entry.line(), entry.key() + " must be a string");
      }
      if (texts.put(entry.key(), text) != null) {
        throw problem(name, entry.line(), entry.key() + " is given twice");
      }
    }
    return texts;
  }
}
