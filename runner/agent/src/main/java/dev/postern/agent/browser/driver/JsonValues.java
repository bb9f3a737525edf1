package dev.postern.agent.browser.driver;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonPrimitive;
import com.google.gson.Strictness;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Paths into JSON, and whether it holds what is wanted. */
public final class JsonValues {
  private static final Gson STRICT = new GsonBuilder().setStrictness(Strictness.STRICT).create();

  /** Where an answer first differs. */
  public record Mismatch(String path, String wanted, String actual) {}

  private JsonValues() {}

  /** Empty unless it is JSON. */
  public static Optional<JsonElement> parse(String text) {
    try {
      return text.isBlank()
          ? Optional.empty()
          : Optional.ofNullable(STRICT.fromJson(text, JsonElement.class));
    } catch (JsonParseException _) {
      return Optional.empty();
    }
  }

  /** A string without its quotes, and anything else as JSON. */
  public static String text(JsonElement value) {
    return value.isJsonPrimitive() ? value.getAsString() : value.toString();
  }

  /** As Playwright and Chromium write headers and stored items. */
  public static List<Map<String, String>> nameValuePairs(Map<String, String> items) {
    return items.entrySet().stream()
        .map(item -> Map.of("name", item.getKey(), "value", item.getValue()))
        .toList();
  }

  /** Follows a path such as items[0].name or items.length. */
  public static Optional<JsonElement> at(JsonElement root, String path) {
    Optional<JsonElement> value = Optional.of(root);
    for (String part :
        Splitter.on(CharMatcher.anyOf(".[]"))
            .omitEmptyStrings()
            .split(path.replaceFirst("^\\$(?=[.\\[]|$)", ""))) {
      value =
          value.map(parent ->
              switch (parent) {
                case JsonObject object -> object.get(part);
                case JsonArray array when part.equals("length") -> new JsonPrimitive(array.size());
                case JsonArray array
                    when part.matches("\\d{1,9}") && Integer.parseInt(part) < array.size() ->
                    array.get(Integer.parseInt(part));
                default -> null;
              });
    }
    return value;
  }

  /**
   * An object may have more keys than are wanted. A list must have the same items in the same
   * order.
   */
  public static Optional<Mismatch> mismatch(
      String path, JsonElement wanted, Optional<JsonElement> found) {
    JsonElement actual = found.orElse(null);
    if (wanted instanceof JsonObject keys && actual instanceof JsonObject object) {
      return keys.entrySet().stream()
          .flatMap(key ->
              mismatch(
                  (path.isEmpty() ? "" : path + ".") + key.getKey(),
                  key.getValue(),
                  Optional.ofNullable(object.get(key.getKey())))
                  .stream())
          .findFirst();
    }
    if (wanted instanceof JsonArray items
        && actual instanceof JsonArray array
        && items.size() == array.size()) {
      return IntStream.range(0, items.size())
          .boxed()
          .flatMap(index ->
              mismatch(path + "[" + index + "]", items.get(index), Optional.of(array.get(index)))
                  .stream())
          .findFirst();
    }
    // Gson compares numbers as doubles, which would take two long ids for one.
    boolean same =
        (wanted instanceof JsonPrimitive one
                && one.isNumber()
                && actual instanceof JsonPrimitive other
                && other.isNumber())
            ? one.getAsBigDecimal().compareTo(other.getAsBigDecimal()) == 0
            : wanted.equals(actual);
    return same
        ? Optional.empty()
        : Optional.of(
            new Mismatch(
                path, wanted.toString(), found.map(JsonElement::toString).orElse("absent")));
  }
}
