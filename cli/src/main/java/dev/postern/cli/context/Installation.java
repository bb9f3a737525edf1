package dev.postern.cli.context;

import dev.postern.controller.context.ProcessContext;
import java.io.Console;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Consumer;

/** Where Postern is installed, and where it keeps state. */
public final class Installation {
  private Installation() {}

  public static Path state() {
    return directory("", "XDG_STATE_HOME", ".local/state");
  }

  public static Path home() {
    return Path.of(variable("HOME").orElse(System.getProperty("user.home")));
  }

  public static Path runnerData() {
    return state().resolve("runner");
  }

  public static ProcessContext processContext(Consumer<String> ledgerLines) {
    return new ProcessContext(System.getenv(), agent(), InstantSource.system(), ledgerLines);
  }

  /** Empty when unset or blank. */
  public static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isBlank());
  }

  public static Path agent() {
    return Path.of(System.getProperty("postern.installation", "."), "libexec/postern-agent")
        .toAbsolutePath();
  }

  public static Path cache() {
    return directory("cache", "XDG_CACHE_HOME", ".cache");
  }

  private static Path directory(String underHome, String xdgVariable, String xdgDefault) {
    Path xdg = variable(xdgVariable).map(Path::of).orElseGet(() -> home().resolve(xdgDefault));
    Optional<Path> own = variable("POSTERN_HOME").map(home -> Path.of(home, underHome));
    return own.orElse(xdg.resolve("postern")).toAbsolutePath().normalize();
  }

  public static boolean isTerminal() {
    return Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent();
  }
}
