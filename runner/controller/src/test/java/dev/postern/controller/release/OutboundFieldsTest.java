package dev.postern.controller.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import dev.postern.document.Labels;
import dev.postern.proto.OptionsProto;
import dev.postern.proto.Provenance;
import dev.postern.proto.tunnel.TunnelProto;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Holds the proto to its promise: nothing can leave in a field that nobody has thought about. */
class OutboundFieldsTest {
  /** Every field that holds a value, in any message that a runner can send. */
  private static Set<FieldDescriptor> outbound() {
    Set<FieldDescriptor> fields = new LinkedHashSet<>();
    TunnelProto.getDescriptor().getServices().stream()
        .flatMap(service -> service.getMethods().stream())
        .map(MethodDescriptor::getInputType)
        .forEach(type -> collect(type, fields));
    return fields;
  }

  private static void collect(Descriptor type, Set<FieldDescriptor> fields) {
    for (FieldDescriptor field : type.getFields()) {
      if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE
          && field.getMessageType().getFullName().startsWith("postern.")) {
        collect(field.getMessageType(), fields);
      } else {
        fields.add(field);
      }
    }
  }

  private static Provenance provenance(FieldDescriptor field) {
    return field.getOptions().getExtension(OptionsProto.provenance);
  }

  @Test
  void everyFieldIsMarked() {
    assertThat(outbound())
        .hasSizeGreaterThan(30)
        .filteredOn(field -> provenance(field) == Provenance.PROVENANCE_UNSPECIFIED)
        .isEmpty();
  }

  @Test
  void theSecurityPageListsEveryFieldAsItIsMarked() throws IOException {
    List<String> rows =
        Files.readAllLines(Path.of(System.getProperty("postern.checkout"), "docs/security.md"));

    assertThat(outbound())
        .allSatisfy(field ->
            assertThat(rows)
                .as(field.getFullName())
                .anyMatch(row ->
                    row.contains(
                            "`" + field.getContainingType().getName() + "." + field.getName() + "`")
                        && row.contains("| " + Labels.of(provenance(field)) + " |")));
  }
}
