package dev.postern.support.page;

import dev.postern.proto.console.Item;
import dev.postern.support.job.Artifacts;
import java.util.stream.Collectors;

/** Tells an approver what became of each thing that was detected in an item. */
public final class Detections {
  private Detections() {}

  public static boolean isReadable(Item item, String name) {
    return !item.getMaskedList().contains(name);
  }

  /** Such as "email: painted over". */
  public static String describe(Item item, String name) {
    return name
        + (isReadable(item, name)
            ? ": still readable"
            : Artifacts.isPixels(item.getKind()) ? ": painted over" : ": masked");
  }

  public static String describeAll(Item item) {
    return item.getDetectedList().stream()
        .map(name -> describe(item, name))
        .collect(Collectors.joining(", "));
  }
}
