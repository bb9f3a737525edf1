package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.controller.release.ArtifactStore;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.JobFacts;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One page of the queue.
 *
 * @param total the items that the filter takes, on all its pages
 * @param unrequested the held items that the filter leaves out
 * @param later the cursor of the next page; empty on the last
 * @param texts by item, of those that are short enough to be shown whole
 */
public record QueueView(
    ArtifactStore.Filter filter,
    String after,
    Map<JobFacts, List<HeldItem>> byJob,
    int total,
    int unrequested,
    String later,
    Map<String, String> texts) {
  /** A decision that was refused, so that it can be mended and sent again. */
  public record Refused(List<String> problems, Set<String> ticked, String reason) {
    static final Refused NONE = new Refused(List.of(), Set.of(), "");
  }

  public List<HeldItem> shown() {
    return byJob.values().stream().flatMap(List::stream).toList();
  }

  public static List<Item> approvable(List<HeldItem> items) {
    return items.stream().filter(HeldItem::mayApprove).map(HeldItem::item).toList();
  }

  /** Of the page that starts after this item. */
  public String address(String cursor) {
    return address(filter, cursor);
  }

  static String address(ArtifactStore.Filter filter, String cursor) {
    return "/?job="
        + URLEncoder.encode(filter.job(), UTF_8)
        + (filter.unrequested() ? "&all=true" : "")
        + "&after="
        + URLEncoder.encode(cursor, UTF_8);
  }
}
