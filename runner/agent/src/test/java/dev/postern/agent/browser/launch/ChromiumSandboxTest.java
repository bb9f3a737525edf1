package dev.postern.agent.browser.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.sandbox.SandboxProcesses;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Chromium's own sandbox. For a pod, the browser container's shim runs as a process. */
@Tag("browser")
class ChromiumSandboxTest {
  @TempDir Path root;
  private final Map<String, String> environment = new HashMap<>(System.getenv());

  private String name() {
    return String.valueOf(root.getFileName());
  }

  @AfterEach
  void stop() {
    SandboxProcesses.kill(name());
  }

  /** A fake of a machine where Chromium dies unless it is told to do without its sandbox. */
  private void denySandbox() throws IOException {
    Path script =
        Files.writeString(
            root.resolve("denied"),
            """
            #!/bin/sh
            case "$*" in *--no-sandbox*) exec '%s' "$@" ;; esac
            exit 1
            """
                .formatted(
                    environment.getOrDefault("POSTERN_CHROMIUM", "chromium-headless-shell")));
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    environment.put("POSTERN_CHROMIUM", script.toString());
  }

  /** Returns browser.log, once a page has rendered. */
  private String start(SandboxKind place, boolean required) throws Exception {
    environment.put("TMPDIR", root.toString());
    SandboxLayout layout = new SandboxLayout(root);
    if (place == SandboxKind.POD) {
      var shim =
          new ProcessBuilder(
              "sh", "-c", SandboxLayout.BOOTSTRAP, "shim", layout.browser().toString());
      shim.environment().putAll(environment);
      shim.environment().put(SandboxLayout.NAME_VARIABLE, name());
      shim.start();
    }
    var sandbox = new SandboxContext(name(), place, layout, environment);
    Chromium chromium =
        Chromium.launch(
            sandbox, Network.open(sandbox, Assignment.getDefaultInstance(), _ -> {}), required);
    Path log = root.resolve("browser.log");
    chromium.awaitReady(new PhaseLog(log, ArtifactKind.ARTIFACT_KIND_UNSPECIFIED, 1000));
    chromium.use(browser -> browser.newPage().screenshot());
    return Files.readString(log);
  }

  @Test
  void itIsOnWithNoSettingEvenForRoot() throws Exception {
    assumeTrue(
        new ProcessBuilder("unshare", "--map-root-user", "--pid", "--net", "true").start().waitFor()
            == 0,
        "this machine has no user namespaces");

    String log = start(SandboxKind.PROCESS, false);

    assertThat(SandboxProcesses.of(name()))
        .map(process -> Files.readString(Path.of("/proc/" + process.pid() + "/cmdline")))
        .anyMatch(command -> command.contains("--type=zygote"))
        .noneMatch(command -> command.contains("--no-sandbox"));
    assertThat(log).contains("sandbox is on");
  }

  @ParameterizedTest
  @EnumSource(SandboxKind.class)
  void whereItCannotStartTheLogSaysSo(SandboxKind place) throws Exception {
    denySandbox();

    assertThat(start(place, false)).contains("sandbox is off", "user namespaces");
  }

  @Test
  void aSeccompProfileMakesItRequired() throws Exception {
    denySandbox();

    assertThatThrownBy(() -> start(SandboxKind.POD, true))
        .hasMessageContaining("sandbox.seccompProfile");
  }
}
