package dev.postern.agent.browser.user;

import static dev.postern.agent.browser.access.AppUnderTest.hostOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.gson.stream.JsonReader;
import dev.postern.agent.browser.access.SeenSecrets;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.JsonValues;
import dev.postern.support.job.Origins;
import java.io.IOException;
import java.io.StringReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Cookies and storage, in Playwright's format.
 *
 * @param session the session storage of the application's origin, which that format lacks
 */
public record StorageState(JsonElement json, Map<String, String> session) {
  private static final int MAX_COOKIE_BYTES = 4096;

  /** In seconds this is the year 5138, so a larger time is in milliseconds. */
  private static final double LATEST_EXPIRY = 1e11;

  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");
  private static final Pattern SECRET_NAME = Pattern.compile("(?i).*(token|jwt|secret)");

  /** One value, and where it is kept, such as "cookie sid". */
  public record Item(String place, String value) {
    @Override
    public String toString() {
      return place;
    }
  }

  /** The first state that begins a line of output, where package managers and loggers write too. */
  public static Optional<JsonElement> printedIn(String output) {
    return Pattern.compile("(?m)^\\{")
        .matcher(output)
        .results()
        .flatMap(start -> valueAt(output, start.start()).stream())
        .filter(json -> !isEmpty(json))
        .findFirst();
  }

  private static Optional<JsonElement> valueAt(String text, int start) {
    try (StringReader rest = new StringReader(text)) {
      var _ = rest.skip(start);
      return Optional.of(JsonParser.parseReader(new JsonReader(rest)));
    } catch (IOException | JsonParseException _) {
      return Optional.empty();
    }
  }

  private static boolean isEmpty(JsonElement json) {
    return list(json, "cookies").isEmpty() && list(json, "origins").isEmpty();
  }

  /**
   * Checks a state that was written outside the browser, and gives to the application what it does
   * not place. {@code origins} may hold it, and the first is the application's.
   */
  public static StorageState checked(Object given, List<String> origins, Instant now)
      throws StepFailure {
    JsonElement written = new Gson().toJsonTree(given);
    JsonArray cookies = new JsonArray();
    List<String> expired = new ArrayList<>();
    for (JsonObject each : list(written, "cookies")) {
      JsonObject cookie = cookie(each, origins);
      if (cookie.has("expires") && cookie.get("expires").getAsDouble() < now.getEpochSecond()) {
        expired.add(cookie.get("name").getAsString());
      } else {
        cookies.add(cookie);
      }
    }
    JsonArray stores = new JsonArray();
    Map<String, String> session = new HashMap<>();
    for (JsonObject storage : list(written, "origins")) {
      String origin = placed(text(storage, "origin").orElse(origins.getFirst()), origins);
      require(origins.contains(origin), "storage for " + origin);
      Map<String, String> ofTab = pairs(storage, "sessionStorage");
      if (!ofTab.isEmpty() && !origin.equals(origins.getFirst())) {
        throw StepFailure.unmet("Only the application's origin can be given session storage.");
      }
      session.putAll(ofTab);
      storage.remove("sessionStorage");
      storage.addProperty("origin", origin);
      storage.add(
          "localStorage",
          new Gson().toJsonTree(JsonValues.nameValuePairs(pairs(storage, "localStorage"))));
      stores.add(storage);
    }
    if (cookies.isEmpty() && stores.isEmpty()) {
      throw StepFailure.unmet("Its cookies have expired: " + String.join(", ", expired) + ".");
    }
    JsonObject state = written.getAsJsonObject();
    state.add("cookies", cookies);
    state.add("origins", stores);
    return new StorageState(state, session);
  }

  /** Chromium drops a cookie that breaks one of its rules, or refuses all without naming it. */
  private static JsonObject cookie(JsonObject cookie, List<String> origins) throws StepFailure {
    String name = text(cookie, "name").orElse("");
    String value = text(cookie, "value").orElse("");
    if (name.isEmpty() || name.contains("=")) {
      throw StepFailure.unmet("A cookie has no name, or one with an equals sign.");
    }
    if (CharMatcher.javaIsoControl().or(CharMatcher.is(';')).matchesAnyOf(name + value)) {
      throw StepFailure.unmet(
          "The cookie "
              + name
              + " has a semicolon or a control character. Give its value as the server sends it, with no attributes.");
    }
    if ((name + value).getBytes(UTF_8).length > MAX_COOKIE_BYTES) {
      throw StepFailure.unmet(
          "The cookie " + name + " is larger than the browser's limit of 4,096 bytes.");
    }
    String url = text(cookie, "url").orElse(origins.getFirst());
    String sameSite = Ascii.toLowerCase(text(cookie, "sameSite").orElse(""));
    JsonObject result = new JsonObject();
    result.addProperty("name", name);
    result.addProperty("value", value);
    result.addProperty("domain", domain(text(cookie, "domain"), url, origins));
    result.addProperty("path", text(cookie, "path").orElse("/"));
    result.addProperty("httpOnly", isTrue(cookie, "httpOnly"));
    switch (sameSite) {
      case "none", "no_restriction" -> result.addProperty("sameSite", "None");
      case "strict" -> result.addProperty("sameSite", "Strict");
      case "lax" -> result.addProperty("sameSite", "Lax");
      default -> {}
    }
    result.addProperty(
        "secure",
        isTrue(cookie, "secure")
            || (!cookie.has("domain") && url.startsWith("https:"))
            || name.matches("(?i)__(host|secure|http)-.*")
            || sameSite.startsWith("no")
            || text(cookie, "partitionKey").isPresent());
    for (String key : List.of("partitionKey", "_crHasCrossSiteAncestor")) {
      if (cookie.get(key) instanceof JsonPrimitive kept) {
        result.add(key, kept);
      }
    }
    if (cookie.get("expires") instanceof JsonPrimitive expires
        && expires.isNumber()
        && expires.getAsDouble() > 0) {
      double time = expires.getAsDouble();
      result.addProperty(
          "expires", Math.min(LATEST_EXPIRY, time > LATEST_EXPIRY ? time / 1000 : time));
    }
    return result;
  }

  private static String domain(Optional<String> given, String url, List<String> origins)
      throws StepFailure {
    if (given.isEmpty()) {
      String origin = placed(url, origins);
      require(origins.contains(origin), "a cookie for " + origin);
      return hostOf(origin);
    }
    String domain = Ascii.toLowerCase(given.get());
    String bare = domain.replaceFirst("^\\.", "");
    boolean listed =
        origins.stream().anyMatch(origin -> ("." + hostOf(origin)).endsWith("." + bare));
    if (LOOPBACK.contains(bare)) {
      return listed ? bare : hostOf(origins.getFirst());
    }
    require(listed, "a cookie for " + bare);
    return domain;
  }

  /** A tool may know the application by another of the machine's names for itself. */
  private static String placed(String url, List<String> origins) {
    String origin = Origins.of(url);
    String own = origins.getFirst();
    return !origins.contains(origin)
            && LOOPBACK.stream().anyMatch(host -> own.replace(hostOf(own), host).equals(origin))
        ? own
        : origin;
  }

  private static void require(boolean allowed, String what) throws StepFailure {
    if (!allowed) {
      throw StepFailure.unmet(
          "Its state has "
              + what
              + ", which is neither the application's origin (POSTERN_ORIGIN) nor one of auth.origins.");
    }
  }

  public void noteSecrets(SeenSecrets seen) {
    items().forEach(item -> seen.stored(item.value()));
  }

  /** Of IndexedDB, which may hold all of an application's data, only what is named as a token. */
  public List<Item> items() {
    List<Item> items = new ArrayList<>();
    list(json, "cookies").forEach(cookie -> items.add(item("cookie", cookie)));
    for (JsonObject origin : list(json, "origins")) {
      list(origin, "localStorage").forEach(each -> items.add(item("local", each)));
      list(origin, "indexedDB").stream()
          .flatMap(database -> tokens("", database))
          .forEach(items::add);
    }
    session.forEach((key, value) -> items.add(new Item("session " + key, value)));
    return items;
  }

  private static Item item(String kind, JsonObject pair) {
    return new Item(kind + " " + text(pair, "name").orElse(""), text(pair, "value").orElse(""));
  }

  private static Stream<Item> tokens(String name, JsonElement value) {
    return switch (value) {
      case JsonArray array -> array.asList().stream().flatMap(each -> tokens(name, each));
      // A record has a key and a value, and Playwright encodes a property as k and v.
      case JsonObject object ->
          object.entrySet().stream()
              .flatMap(field ->
                  tokens(
                      switch (field.getKey()) {
                        case "v" -> text(object, "k").orElse("");
                        case "value" -> text(object, "key").orElse("");
                        default -> field.getKey();
                      },
                      field.getValue()));
      case JsonPrimitive text when SECRET_NAME.matcher(name).matches() ->
          Stream.of(new Item("database " + name, text.getAsString()));
      default -> Stream.empty();
    };
  }

  private static Map<String, String> pairs(JsonObject storage, String key) {
    Map<String, String> pairs = new HashMap<>();
    list(storage, key)
        .forEach(pair -> pairs.put(text(pair, "name").orElse(""), text(pair, "value").orElse("")));
    return pairs;
  }

  private static boolean isTrue(JsonObject parent, String key) {
    return text(parent, key).equals(Optional.of("true"));
  }

  private static Optional<String> text(JsonObject parent, String key) {
    return Optional.ofNullable(parent.get(key))
        .filter(value -> !value.isJsonNull())
        .map(JsonValues::text);
  }

  private static List<JsonObject> list(JsonElement parent, String key) {
    return JsonValues.at(parent, key).orElse(null) instanceof JsonArray items
        ? items.asList().stream()
            .filter(JsonElement::isJsonObject)
            .map(JsonElement::getAsJsonObject)
            .toList()
        : List.of();
  }

  /** The generated form would print the values. */
  @Override
  public String toString() {
    return "StorageState" + items();
  }
}
