package dev.postern.gateway.dashboard;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.postern.support.storage.Digests;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A three-way merge of what one person typed with what others saved since the page was made.
 *
 * @param form has the person's own value in each part that both changed
 * @param conflicts says what others saved in each such part
 */
record SettingsMerge(SettingsForm form, List<String> conflicts) {
  private static final int LONGEST_QUOTE = 200;

  /** Fields that make sense only together, and so come from one person. */
  private record Part(String label, List<String> fields) {
    Part(String label, String... fields) {
      this(label, List.of(fields));
    }

    /** Stripped, since a browser drops a text's first line end. */
    List<String> values(SettingsForm form) {
      return fields.stream().map(field -> form.value(field).strip()).toList();
    }

    String digest(SettingsForm form) {
      return Digests.of(label + "\0" + String.join("\0", values(form))).substring(0, 16);
    }

    String describe(SettingsForm form) {
      String text = String.join(" ", values(form)).strip();
      return text.isEmpty()
          ? "emptied " + label
          : "set " + label + " to \"" + Ascii.truncate(text, LONGEST_QUOTE, "…") + "\"";
    }
  }

  private static final List<Part> PARTS =
      List.of(
          new Part("Git URL", "url"),
          new Part("Pool", "pool"),
          new Part("Setup command", "setup"),
          new Part("Start command", "start"),
          new Part("Validation command", "validate"),
          new Part("Runtime", "runtime"),
          new Part("Directory", "directory"),
          new Part("Port", "port"),
          new Part("Health path", "healthPath"),
          new Part("Health timeout", "healthTimeout"),
          new Part("Signing in", "auth", "loginPath", "username", "cookie", "password", "token"),
          new Part("Requirements", "requirements"),
          new Part("More settings", "more"));

  /** Digests of the stored parts. The page posts them back, to show which parts were edited. */
  static String seen(SettingsForm stored) {
    return PARTS.stream().map(part -> part.digest(stored)).collect(Collectors.joining(" "));
  }

  static SettingsMerge of(String seen, SettingsForm typed, SettingsForm stored) {
    Set<String> before = Set.copyOf(Splitter.on(' ').splitToList(seen));
    Map<String, String> theirs = new HashMap<>();
    List<String> conflicts = new ArrayList<>();
    for (Part part : PARTS) {
      if (before.contains(part.digest(typed))) {
        part.fields().forEach(field -> theirs.put(field, stored.value(field)));
      } else if (!before.contains(part.digest(stored))
          && !part.values(stored).equals(part.values(typed))) {
        conflicts.add(part.describe(stored));
      }
    }
    return new SettingsMerge(typed.with(theirs), List.copyOf(conflicts));
  }
}
