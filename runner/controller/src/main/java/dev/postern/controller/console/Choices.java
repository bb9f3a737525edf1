package dev.postern.controller.console;

import com.google.common.base.Splitter;
import dev.postern.proto.console.Item;
import dev.postern.support.http.WebPages;
import dev.postern.support.storage.Digests;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The checkboxes that choose items. Each carries the digests that its page showed. Each has a name
 * of its own, made of what it chooses, since after Back a browser gives a tick to whatever field
 * has the same name.
 */
public final class Choices {
  private static final String ONE = "item.";
  private static final String SEVERAL = "items.";

  private Choices() {}

  public static String nameOf(Item item) {
    return ONE + item.getId();
  }

  /** {@code scope} tells a job's checkbox from the page's. */
  public static String nameOf(String scope, List<Item> items) {
    return SEVERAL + Digests.of(scope + valueOf(items)).substring(0, 16);
  }

  public static String valueOf(List<Item> items) {
    return items.stream()
        .map(item -> item.getId() + "@" + item.getSha256())
        .collect(Collectors.joining(" "));
  }

  /** The digest of each chosen item, by its id. */
  static Map<String, String> in(Context context) {
    Map<String, String> chosen = new TreeMap<>();
    for (String name : context.formParamMap().keySet()) {
      String value = WebPages.field(context, name);
      if (name.startsWith(ONE)) {
        chosen.put(name.substring(ONE.length()), value);
      } else if (name.startsWith(SEVERAL)) {
        Splitter.on(' ')
            .split(value)
            .forEach(
                pair -> chosen.put(pair.replaceFirst("@.*", ""), pair.replaceFirst("[^@]*@?", "")));
      }
    }
    return chosen;
  }
}
