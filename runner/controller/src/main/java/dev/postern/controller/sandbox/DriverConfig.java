package dev.postern.controller.sandbox;

import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.identity.Identities;
import dev.postern.support.pki.CertificateAuthority;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A driver's settings, which can open it. */
public interface DriverConfig {
  /** The runtimes that it has images for; empty when it uses the machine's own programs. */
  default List<String> runtimes() {
    return List.of();
  }

  /** Who may use the console, beside the owner of the data directory. */
  default Optional<Identities> identities() {
    return Optional.empty();
  }

  /** {@code authority} is the controller's CA, which agents are told to trust. */
  SandboxDriver open(Path data, CertificateAuthority authority, ProcessContext process)
      throws IOException;
}
