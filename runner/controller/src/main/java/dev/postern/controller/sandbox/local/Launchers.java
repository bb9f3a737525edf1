package dev.postern.controller.sandbox.local;

import dev.postern.support.ShellWords;
import dev.postern.support.sandbox.SandboxLayout;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Writes the scripts that start the application's shim and a service. The agent runs them, so that
 * both have the same ports as the browser.
 */
record Launchers(
    String name,
    SandboxLayout layout,
    Optional<Bubblewrap> bubblewrap,
    Map<String, String> cleanEnvironment) {
  /** At the start of a word, stands for the script's first argument. No path can hold it. */
  private static final String ARGUMENT = "\0";

  void write() throws IOException {
    List<String> shim = new ArrayList<>();
    List<String> service = new ArrayList<>();
    Map<String, String> variables = new HashMap<>();
    if (bubblewrap.isPresent()) {
      variables.putAll(bubblewrap.get().variables());
      shim.addAll(bubblewrap.get().around(layout));
      service.addAll(bubblewrap.get().aroundService(layout, ARGUMENT));
    }
    shim.addAll(List.of("/bin/sh", "-c", SandboxLayout.BOOTSTRAP, "shim", layout.app().toString()));
    variables.putAll(cleanEnvironment);
    variables.put(
        "TMPDIR", bubblewrap.isPresent() ? "/tmp" : layout.workspace().resolve("tmp").toString());
    Files.writeString(layout.launcher(), script(variables, shim));

    // What the application inherits may be a credential.
    service.addAll(List.of("/bin/sh", "start.sh"));
    String path = cleanEnvironment.getOrDefault("PATH", "/usr/bin:/bin");
    Files.writeString(layout.serviceLauncher(), script(Map.of("PATH", path), service));
  }

  private String script(Map<String, String> variables, List<String> command) {
    StringBuilder script = new StringBuilder();
    variables.forEach((key, value) -> {
      if (key.matches("[A-Za-z_]\\w*")) {
        script.append("export " + key + "=" + ShellWords.quote(value) + "\n");
      }
    });
    script.append("export " + SandboxLayout.NAME_VARIABLE + "=" + ShellWords.quote(name) + "\n");
    return script
        + command.stream()
            .map(Launchers::quote)
            .collect(Collectors.joining(" ", "exec setsid ", "\n"));
  }

  private static String quote(String word) {
    return word.startsWith(ARGUMENT)
        ? "\"$1\"" + ShellWords.quote(word.substring(ARGUMENT.length()))
        : ShellWords.quote(word);
  }

  /** The generated form would print the environment. */
  @Override
  public String toString() {
    return "Launchers[" + name + "]";
  }
}
