package dev.postern.controller;

import com.google.common.io.Closer;
import dev.postern.controller.admission.Admission;
import dev.postern.controller.jobs.AttemptStore;
import dev.postern.controller.jobs.Attempts;
import dev.postern.controller.jobs.Services;
import dev.postern.controller.release.Outbox;
import dev.postern.controller.release.ReleaseGate;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.controller.tunnel.Enrolment;
import dev.postern.controller.tunnel.Tunnel;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.EnrolmentToken;
import dev.postern.support.storage.Database;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SecretBox;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** A running controller. */
public final class Controller implements Closeable {
  /** In the data directory. It exists while the tunnel is up, for a readiness probe to test. */
  private static final String CONNECTED = "connected";

  private final Closer parts;
  private final Tunnel tunnel;

  private Controller(Closer parts, Tunnel tunnel) {
    this.parts = parts;
    this.tunnel = tunnel;
  }

  public static Controller start(RunnerConfig config, Optional<EnrolmentToken> token, Host host)
      throws IOException {
    Closer parts = Closer.create();
    try {
      Path data = PrivateFiles.directory(config.data()).toRealPath();
      if (parts
              .register(
                  FileChannel.open(
                      data.resolve("runner.lock"),
                      StandardOpenOption.CREATE,
                      StandardOpenOption.WRITE))
              .tryLock()
          == null) {
        throw new IOException("another runner is using " + data);
      }
      var authority =
          CertificateAuthority.readOrCreate(
              data.resolve("identity.key"), "Postern controller", host.clock());
      var enrolment =
          Enrolment.of(config.gateway(), authority.keys(), token, data.resolve("gateway.pin"));
      Database database =
          Database.open(data.resolve("runner.db"), "dev/postern/controller/migrations");
      parts.register(database::close);

      SandboxDriver driver = parts.register(config.driver().open(data, authority, host));
      Outbox outbox =
          Outbox.open(database, PrivateFiles.directory(data.resolve("outbox")), host.clock());
      var services =
          new Services(
              new AttemptStore(database, SecretBox.withKeyFile(data.resolve("secrets.key"))),
              new Admission(config.profiles()),
              new ReleaseGate(config.policy(), outbox),
              driver,
              authority.client("controller"),
              host);
      Attempts attempts = parts.register(Attempts.resume(services, config.capacity()));
      return new Controller(
          parts,
          parts.register(Tunnel.start(enrolment, outbox, attempts, data.resolve(CONNECTED))));
    } catch (IOException | RuntimeException e) {
      parts.close();
      throw e;
    }
  }

  /** Returns only when the gateway refuses this runner in a way that no retry can mend. */
  public String awaitRefusal() throws InterruptedException {
    return tunnel.awaitRefusal();
  }

  /** Pods keep running, for the next controller to adopt. Local sandboxes end. */
  @Override
  public void close() throws IOException {
    parts.close();
  }
}
