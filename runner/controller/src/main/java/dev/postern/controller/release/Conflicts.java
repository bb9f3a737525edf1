package dev.postern.controller.release;

import com.google.common.collect.ImmutableMap;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Map;
import java.util.stream.Collectors;

/** A decision was refused as a whole. It names every item that stood in the way. */
public final class Conflicts extends StatusRuntimeException {
  private static final long serialVersionUID = 1;
  private static final int LONGEST_LIST = 50;

  private final ImmutableMap<String, String> byItem;

  Conflicts(Status status, Map<String, String> byItem) {
    super(
        status.withDescription(
            byItem.values().stream().limit(LONGEST_LIST).collect(Collectors.joining("; "))
                + (byItem.size() > LONGEST_LIST
                    ? "; and " + (byItem.size() - LONGEST_LIST) + " more"
                    : "")));
    this.byItem = ImmutableMap.copyOf(byItem);
  }

  /** A sentence for each item, by its id. */
  public Map<String, String> byItem() {
    return byItem;
  }
}
