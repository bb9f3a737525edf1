package dev.postern.support.job;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSortedSet;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.postern.proto.JobSpec;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a runner must understand to do a job. Each field and enum value that a job can have is one,
 * so a new feature needs no list kept by hand.
 */
public final class Capabilities {
  /** All that this release understands. */
  public static final Set<String> ALL =
      known(JobSpec.getDescriptor())
          .collect(ImmutableSortedSet.toImmutableSortedSet(Comparator.naturalOrder()));

  private Capabilities() {}

  /** In alphabetical order. */
  public static List<String> neededBy(JobSpec spec) {
    return used(spec).distinct().sorted().toList();
  }

  /** Reads them from text with spaces between. */
  public static Set<String> parse(String text) {
    return Set.copyOf(Splitter.on(' ').omitEmptyStrings().splitToList(text));
  }

  private static Stream<String> known(Descriptor type) {
    return !isOwn(type)
        ? Stream.of()
        : type.getFields().stream()
            .flatMap(field ->
                Stream.concat(
                    Stream.of(name(field)),
                    switch (field.getJavaType()) {
                      case MESSAGE -> known(field.getMessageType());
                      case ENUM ->
                          field.getEnumType().getValues().stream()
                              .map(EnumValueDescriptor::getName);
                      default -> Stream.<String>of();
                    }));
  }

  private static Stream<String> used(Object value) {
    return switch (value) {
      case Message message when isOwn(message.getDescriptorForType()) ->
          message.getAllFields().entrySet().stream()
              .flatMap(
                  field -> Stream.concat(Stream.of(name(field.getKey())), used(field.getValue())));
      case List<?> items -> items.stream().flatMap(Capabilities::used);
      case EnumValueDescriptor choice -> Stream.of(choice.getName());
      default -> Stream.of();
    };
  }

  private static boolean isOwn(Descriptor type) {
    return type.getFullName().startsWith("postern.") && !type.getOptions().getMapEntry();
  }

  private static String name(FieldDescriptor field) {
    return field.getContainingType().getName() + "." + field.getName();
  }
}
