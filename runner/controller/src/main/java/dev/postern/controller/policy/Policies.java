package dev.postern.controller.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.io.Resources;
import dev.postern.support.config.Section;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a policy: a file, or a preset that is built in. */
public final class Policies {
  private static final Pattern PRESET =
      Pattern.compile("(strict|standard|open)|(?:policies/)?(strict|standard|open)\\.conf");

  private Policies() {}

  /**
   * {@code file} is where {@code name} leads as a path. A file that is there wins over a preset.
   */
  public static Policy load(String name, Path file) {
    Matcher preset = PRESET.matcher(name);
    if (preset.matches() && (preset.group(1) != null || !Files.exists(file))) {
      return preset(requireNonNullElse(preset.group(1), preset.group(2)));
    }
    return Policy.from(Section.read(file));
  }

  public static Policy preset(String name) {
    try {
      return Policy.from(
          Section.parse(
              "the preset " + name,
              Resources.toString(Resources.getResource(Policies.class, name + ".conf"), UTF_8),
              Path.of("")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
