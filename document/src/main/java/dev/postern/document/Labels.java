package dev.postern.document;

import com.google.common.base.CaseFormat;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.ProtocolMessageEnum;

/** The names that people see for enum values: FAILURE_CLASS_SETUP_FAILED is setup-failed. */
public final class Labels {
  private Labels() {}

  public static <E extends Enum<E> & ProtocolMessageEnum> String of(E value) {
    return value.name().equals("UNRECOGNIZED") ? "unknown" : of(value.getValueDescriptor());
  }

  public static String of(EnumValueDescriptor value) {
    if (value.getIndex() < 0) {
      return "unknown";
    }
    String prefix =
        CaseFormat.UPPER_CAMEL.to(CaseFormat.UPPER_UNDERSCORE, value.getType().getName());
    return CaseFormat.UPPER_UNDERSCORE.to(
        CaseFormat.LOWER_HYPHEN, value.getName().substring(prefix.length() + 1));
  }
}
