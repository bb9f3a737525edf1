package dev.postern.controller.scripted;

import dev.postern.controller.Controller;
import dev.postern.controller.RunnerConfig;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.identity.Identities;
import dev.postern.controller.sandbox.DriverConfig;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.support.config.Section;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.EnrolmentToken;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/**
 * A real controller whose sandboxes are fakes, for runs of more jobs than real ones allow. Its last
 * two arguments are runner.conf and the data directory.
 */
public final class ScriptedRunner {
  private ScriptedRunner() {}

  public static void main(String[] arguments) throws Exception {
    RunnerConfig real =
        RunnerConfig.from(
            Section.read(Path.of(arguments[arguments.length - 2])),
            Optional.empty(),
            Path.of(arguments[arguments.length - 1]));
    DriverConfig scripted =
        new DriverConfig() {
          @Override
          public List<String> runtimes() {
            return List.of();
          }

          @Override
          public Optional<Identities> identities() {
            return Optional.empty();
          }

          @Override
          public SandboxDriver open(Path data, CertificateAuthority authority, ProcessContext host)
              throws IOException {
            return new ScriptedDriver(data, authority);
          }
        };
    try (Controller controller =
        Controller.start(
            new RunnerConfig(
                real.tunnel(),
                real.pool(),
                real.data(),
                real.capacity(),
                real.policy(),
                real.profiles(),
                scripted,
                real.approvals(),
                real.console(),
                real.metricsListen(),
                real.cache(),
                real.sharedWarm(),
                real.model(),
                real.backups()),
            Optional.of(EnrolmentToken.parse(System.getenv("POSTERN_ENROL_TOKEN"))),
            new ProcessContext(System.getenv(), Path.of(""), InstantSource.system(), _ -> {}))) {
      System.err.println(controller.awaitRefusal());
    }
  }
}
