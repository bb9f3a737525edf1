package dev.postern.document;

import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.postern.proto.OptionsProto;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.ScalarStyle;

/** Writes messages as people write them in postern.yaml. */
public final class Yaml {
  private Yaml() {}

  /** As an item of a list, on one line: click: { role: "button" }. */
  public static String line(Message message) {
    List<String> entries = entries(message);
    return entries.size() > 1 ? braces(entries) : String.join("", entries);
  }

  /** As a file, with each key and each item of a list on a line of its own. */
  public static String block(Message message) {
    StringBuilder text = new StringBuilder();
    message
        .getAllFields()
        .forEach((field, value) -> {
          if (field.isRepeated()
              && !field.isMapField()
              && field.getJavaType() == FieldDescriptor.JavaType.MESSAGE) {
            text.append(field.getJsonName()).append(":\n");
            ((List<?>) value)
                .stream()
                    .map(item -> block((Message) item))
                    .forEach(item ->
                        text.append("  - ")
                            .append(item.isEmpty() ? "{}" : item.strip().replace("\n", "\n    "))
                            .append('\n'));
          } else {
            entries(message.newBuilderForType().setField(field, value).build())
                .forEach(entry -> text.append(entry).append('\n'));
          }
        });
    return text.toString();
  }

  /** Always quoted, so that it stays text whatever it says. */
  public static String text(String text) {
    return new Dump(
            DumpSettings.builder()
                .setDefaultScalarStyle(ScalarStyle.DOUBLE_QUOTED)
                .setSplitLines(false)
                .build())
        .dumpToString(text)
        .strip();
  }

  private static List<String> entries(Message message) {
    List<String> entries = new ArrayList<>();
    message
        .getAllFields()
        .forEach((field, value) -> {
          if (field.getOptions().getExtension(OptionsProto.inline)) {
            entries.addAll(entries((Message) value));
          } else if (field.isMapField()) {
            entries.add(
                field.getJsonName()
                    + ": "
                    + braces(
                        ((List<?>) value).stream().map(pair -> pair((Message) pair)).toList()));
          } else {
            entries.add(
                field.getJsonName()
                    + ": "
                    + (field.getOptions().getExtension(OptionsProto.jsonText)
                        ? value
                        : value(value)));
          }
        });
    return entries;
  }

  private static String pair(Message pair) {
    return pair.getDescriptorForType().getFields().stream()
        .map(field -> value(pair.getField(field)))
        .collect(Collectors.joining(": "));
  }

  private static String value(Object value) {
    return switch (value) {
      case com.google.protobuf.Duration duration -> Times.format(Times.toDuration(duration));
      case Message message
          when message.getAllFields().size() == 1
              && message
                  .getAllFields()
                  .keySet()
                  .iterator()
                  .next()
                  .getOptions()
                  .getExtension(OptionsProto.shorthand) ->
          value(message.getAllFields().values().iterator().next());
      case Message message -> braces(entries(message));
      case List<?> items ->
          items.stream().map(Yaml::value).collect(Collectors.joining(", ", "[", "]"));
      case EnumValueDescriptor choice -> Labels.of(choice);
      case String text -> text(text);
      default -> value.toString();
    };
  }

  private static String braces(List<String> entries) {
    return entries.isEmpty() ? "{}" : "{ " + String.join(", ", entries) + " }";
  }
}
