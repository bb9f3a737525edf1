package dev.postern.controller.policy;

import static java.util.Objects.requireNonNullElse;

import dev.postern.support.config.Section;
import dev.postern.support.storage.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a policy is read from. */
public sealed interface PolicyOrigin {
  Pattern PRESET =
      Pattern.compile("(strict|standard|open)|(?:policies/)?(strict|standard|open)\\.conf");

  Section read();

  String name();

  /** The baseline that it now asks for. */
  default Optional<Section> baseline() {
    return Baselines.of(read());
  }

  /** This policy over a baseline, whether or not it says so itself. */
  default PolicyOrigin extending(Path baseline) {
    return new Extending(this, new InFile(baseline));
  }

  /**
   * {@code file} is where {@code name} leads as a path. A file that is there wins over a preset.
   */
  static PolicyOrigin of(String name, Path file) {
    Matcher preset = PRESET.matcher(name);
    return preset.matches() && (preset.group(1) != null || !Files.exists(file))
        ? new Preset(requireNonNullElse(preset.group(1), preset.group(2)))
        : new InFile(file);
  }

  record InFile(Path file) implements PolicyOrigin {
    @Override
    public Section read() {
      return Section.read(file);
    }

    @Override
    public String name() {
      return file.toAbsolutePath().normalize().toString();
    }
  }

  record Extending(PolicyOrigin own, InFile required) implements PolicyOrigin {
    @Override
    public Section read() {
      return Baselines.require(Baselines.inline(own.read()), Baselines.inline(required.read()));
    }

    @Override
    public String name() {
      return own.name() + " over " + required.name();
    }

    @Override
    public Optional<Section> baseline() {
      return Optional.of(required.read());
    }
  }

  record Preset(String name) implements PolicyOrigin {
    @Override
    public Section read() {
      String text = TextFiles.resource(PolicyOrigin.class, name + ".conf");
      return Section.parse("the preset " + name, text, Path.of(""));
    }
  }
}
