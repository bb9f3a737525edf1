package dev.postern.agent.compose;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import dev.postern.document.Node;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A value of a Compose file. Text is interpolated only when it is read, so a variable that only an
 * unused service requires is no error.
 */
sealed interface Value {
  Place place();

  record Text(Place place, String template) implements Value {}

  record Items(Place place, List<Value> values) implements Value {}

  /** {@code replacing} holds the keys that take nothing from an earlier file. */
  record Entries(Place place, Map<String, Value> values, Set<String> replacing) implements Value {}

  record Absent(Place place) implements Value {}

  static Value of(Node node, Place file) {
    Place place = file.atLine(node.line());
    return switch (node) {
      case Node.Empty _ -> new Absent(place);
      case Node.Scalar(_, String text, boolean literal) ->
          new Text(
              place,
              literal && text.matches("True|TRUE|False|FALSE")
                  ? Ascii.toLowerCase(text)
                  : place.withoutNul(text));
      case Node.Sequence sequence ->
          new Items(place, sequence.items().stream().map(item -> of(item, file)).toList());
      case Node.Mapping mapping -> of(mapping, place);
    };
  }

  private static Value of(Node.Mapping mapping, Place place) {
    Map<String, Value> values = new LinkedHashMap<>();
    Set<String> replacing = new HashSet<>();
    for (Node.Entry entry : mapping.entries()) {
      Place here = place.atLine(entry.line());
      if (values.containsKey(entry.key())) {
        throw here.problem(entry.key() + " is given twice");
      }
      if (!entry.tag().matches("|!reset|!override")) {
        throw here.problem(
            "the only tags are !reset and !override; quote a value that starts with !");
      }
      if (!entry.tag().isEmpty()) {
        replacing.add(entry.key());
      }
      if (!entry.tag().equals("!reset")) {
        values.put(here.withoutNul(entry.key()), of(entry.value(), place).at(here));
      }
    }
    return new Entries(place, values, replacing);
  }

  /** A block is reported at its key, and not at its first item. */
  private Value at(Place key) {
    return switch (this) {
      case Items items -> new Items(key, items.values());
      case Entries entries -> new Entries(key, entries.values(), entries.replacing());
      case Text _, Absent _ -> this;
    };
  }

  /** Mappings merge by key, lists are joined, and any other value replaces the earlier one. */
  default Value mergedWith(Value later) {
    if (this instanceof Items first && later instanceof Items second) {
      return new Items(
          place(), Stream.concat(first.values().stream(), second.values().stream()).toList());
    }
    if (this instanceof Entries first && later instanceof Entries second) {
      Map<String, Value> values = new LinkedHashMap<>(first.values());
      values.keySet().removeAll(second.replacing());
      second.values().forEach((key, value) -> values.merge(key, value, Value::mergedWith));
      return new Entries(
          place(), values, Set.copyOf(Sets.union(first.replacing(), second.replacing())));
    }
    return later.isPresent() ? later : this;
  }

  default boolean isPresent() {
    return !(this instanceof Absent);
  }

  default Map<String, Value> entries() {
    return switch (this) {
      case Entries entries -> entries.values();
      case Absent _ -> Map.of();
      case Text _, Items _ -> throw place().problem("expected keys and values");
    };
  }

  default Value get(String key) {
    return entries().getOrDefault(key, new Absent(place()));
  }

  /** For what is written as its main value alone, or as a mapping with more. */
  default Value orKey(String key) {
    return this instanceof Entries ? get(key) : this;
  }

  /** Absent in the short form. */
  default Value option(String key) {
    return this instanceof Entries ? get(key) : new Absent(place());
  }

  /** A single value counts as a list of one. */
  default List<Value> items() {
    return switch (this) {
      case Items items -> items.values();
      case Text _ -> List.of(this);
      case Absent _ -> List.of();
      case Entries _ -> throw place().problem("expected a list");
    };
  }

  /** It may hold a secret's mark. */
  default String textWithSecrets() {
    return switch (this) {
      case Text text -> Interpolation.apply(text.template(), place());
      case Absent _ -> "";
      case Items _, Entries _ ->
          throw place().problem("expected a single value; quote text that has a colon and a space");
    };
  }

  default String text() {
    String text = textWithSecrets();
    if (Variables.holdsSecret(text)) {
      throw place()
          .problem(
              "a secret can be used only in environment, command and entrypoint. Make it a plain variable");
    }
    return text;
  }

  default List<String> texts() {
    return items().stream().map(Value::text).toList();
  }

  default boolean isTrue() {
    return text().matches("(?i)true|yes|y|on");
  }

  default boolean isFalse() {
    return text().matches("(?i)false|no|n|off");
  }

  /** A list as it is, or a text split into words. */
  default List<String> words() {
    if (this instanceof Text) {
      return Words.split(textWithSecrets())
          .orElseThrow(() -> place().problem("a quote is never closed"));
    }
    List<String> words = new ArrayList<>();
    items().forEach(item -> words.add(item.textWithSecrets()));
    return words;
  }

  /** From the repository's root. Empty if it leaves the repository. */
  default Optional<String> path() {
    return SourcePaths.resolve(place().directory(), text());
  }

  default String pathInside(String key) {
    return path()
        .orElseThrow(
            () -> place().problem(key + " names " + text() + ", which is outside the repository"));
  }
}
