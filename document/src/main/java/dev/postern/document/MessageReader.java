package dev.postern.document;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.postern.proto.Action;
import dev.postern.proto.OptionsProto;
import dev.postern.proto.Step;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Fills a message from nodes. The descriptor is the whole schema, so a new field needs no code.
 *
 * @param lines receives the line of every path that is read
 */
record MessageReader(String name, boolean strict, Map<String, Integer> lines) {

  void read(Node node, Message.Builder builder, String path) {
    Descriptor type = builder.getDescriptorForType();
    Optional<FieldDescriptor> shorthand =
        type.getFields().stream()
            .filter(field -> field.getOptions().getExtension(OptionsProto.shorthand))
            .findFirst();
    switch (node) {
      case Node.Empty _ -> {}
      case Node.Mapping mapping ->
          entries(mapping, path).forEach(entry -> readEntry(entry, builder, path));
      case Node.Sequence _ when shorthand.filter(FieldDescriptor::isRepeated).isPresent() ->
          readField(node, builder, shorthand.get(), path);
      case Node.Scalar _ when shorthand.isPresent() ->
          readField(node, builder, shorthand.get(), path);
      case Node.Scalar(int line, String word, _)
          when type.equals(Step.getDescriptor()) || type.equals(Action.getDescriptor()) ->
          readEntry(new Node.Entry(word, line, new Node.Empty(line)), builder, path);
      default ->
          throw problem(
              node, path, "must hold keys and values, from: " + String.join(", ", keys(type)));
    }
  }

  private List<Node.Entry> entries(Node.Mapping mapping, String path) {
    Set<String> seen = new HashSet<>();
    for (Node.Entry entry : mapping.entries()) {
      if (!seen.add(entry.key())) {
        throw Document.problem(name, entry.line(), join(path, entry.key()) + " is given twice");
      }
    }
    return mapping.entries();
  }

  private void readEntry(Node.Entry entry, Message.Builder builder, String path) {
    Descriptor type = builder.getDescriptorForType();
    for (FieldDescriptor field : type.getFields()) {
      if (!keys(field).contains(entry.key())) {
        continue;
      }
      if (field.getOptions().getExtension(OptionsProto.inline)) {
        Message.Builder inner = ((Message) builder.getField(field)).toBuilder();
        readEntry(entry, inner, path);
        builder.setField(field, inner.build());
        return;
      }
      var choice = field.getRealContainingOneof();
      if (choice != null && builder.hasOneof(choice)) {
        String other = builder.getOneofFieldDescriptor(choice).getJsonName();
        throw Document.problem(
            name,
            entry.line(),
            "%s has both %s and %s; give each an entry of its own"
                .formatted(path, other, entry.key()));
      }
      lines.put(join(path, entry.key()), entry.line());
      readField(entry.value(), builder, field, join(path, entry.key()));
      return;
    }
    if (strict) {
      throw Document.problem(
          name, entry.line(), SpellingHints.unknown("key", entry.key(), keys(type)));
    }
  }

  private void readField(Node node, Message.Builder builder, FieldDescriptor field, String path) {
    if (field.getOptions().getExtension(OptionsProto.jsonText)) {
      builder.setField(field, JsonNodes.text(node));
      return;
    }
    if (node instanceof Node.Empty
        && (field.isRepeated() || field.getRealContainingOneof() == null)) {
      return;
    }
    if (field.isMapField()) {
      if (!(node instanceof Node.Mapping mapping)) {
        throw problem(node, path, "must hold names and values, as in NAME: value");
      }
      for (Node.Entry entry : entries(mapping, path)) {
        lines.put(join(path, entry.key()), entry.line());
        Message.Builder pair = builder.newBuilderForField(field);
        pair.setField(field.getMessageType().findFieldByNumber(1), entry.key());
        readField(
            entry.value(),
            pair,
            field.getMessageType().findFieldByNumber(2),
            join(path, entry.key()));
        builder.addRepeatedField(field, pair.build());
      }
    } else if (field.isRepeated()
        && node instanceof Node.Scalar
        && field.getOptions().getExtension(OptionsProto.shorthand)) {
      builder.addRepeatedField(field, value(node, builder, field, path));
    } else if (field.isRepeated()) {
      if (!(node instanceof Node.Sequence sequence)) {
        throw problem(node, path, "must be a list");
      }
      int index = 0;
      for (Node item : sequence.items()) {
        String itemPath = path + "[" + index++ + "]";
        lines.put(itemPath, item.line());
        builder.addRepeatedField(field, value(item, builder, field, itemPath));
      }
    } else {
      builder.setField(field, value(node, builder, field, path));
    }
  }

  private Object value(Node node, Message.Builder parent, FieldDescriptor field, String path) {
    if (!Scalars.isScalar(field)) {
      Message.Builder builder = parent.newBuilderForField(field);
      read(node, builder, path);
      return builder.build();
    }
    if (!(node instanceof Node.Scalar scalar)) {
      throw problem(node, path, "must be a single value; quote text that starts with { or [");
    }
    try {
      return Scalars.parse(field, scalar.text(), strict);
    } catch (InvalidInputException e) {
      throw problem(node, path, e.getMessage() + ConfusableCharacters.noteOn(scalar.text()));
    }
  }

  private static List<String> keys(Descriptor type) {
    return type.getFields().stream().flatMap(field -> keys(field).stream()).toList();
  }

  private static List<String> keys(FieldDescriptor field) {
    return field.getOptions().getExtension(OptionsProto.inline)
        ? keys(field.getMessageType())
        : List.of(field.getJsonName());
  }

  private static String join(String path, String key) {
    return path.isEmpty() ? key : path + "." + key;
  }

  private InvalidInputException problem(Node node, String path, String message) {
    return Document.problem(
        name, node.line(), (path.isEmpty() ? "the top level" : path) + " " + message);
  }
}
