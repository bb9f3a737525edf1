package dev.postern.controller.sandbox;

import dev.postern.controller.Host;
import dev.postern.support.pki.CertificateAuthority;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A driver's settings, which can open it. */
public interface DriverConfig {
  /** The runtimes that it has images for; empty when it uses the machine's own programs. */
  List<String> runtimes();

  /** {@code authority} is the controller's CA, which agents are told to trust. */
  SandboxDriver open(Path data, CertificateAuthority authority, Host host) throws IOException;
}
