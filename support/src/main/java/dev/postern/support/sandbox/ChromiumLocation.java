package dev.postern.support.sandbox;

import dev.postern.support.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the Chromium of a machine that has no browser container. */
public final class ChromiumLocation {
  public static final String VARIABLE = "POSTERN_CHROMIUM";

  private static final List<String> NAMES =
      List.of(
          "chromium-headless-shell",
          "chrome-headless-shell",
          "chromium",
          "chromium-browser",
          "google-chrome");

  private ChromiumLocation() {}

  public static Optional<Path> find(Map<String, String> environment) {
    String chosen = environment.getOrDefault(VARIABLE, "");
    return (chosen.isEmpty() ? NAMES : List.of(chosen))
        .stream().flatMap(name -> Programs.find(name, environment).stream()).findFirst();
  }
}
