package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The cluster of e2e/testbed. One that is already up is used, and left up. */
final class Testbed implements Cluster {
  private static final Path SCRIPT = Shell.CHECKOUT.resolve("e2e/testbed/cluster");

  private final boolean wasUp;
  private final List<String> settings;

  Testbed() throws Exception {
    wasUp = Shell.start(Shell.CHECKOUT, Map.of(), SCRIPT, "status").await().exitCode() == 0;
    if (!wasUp) {
      Shell.run(Shell.CHECKOUT, SCRIPT, "down");
      Shell.run(Shell.CHECKOUT, SCRIPT, "up");
    }
    settings =
        Shell.run(
                Shell.CHECKOUT,
                "bash",
                "-c",
                "eval \"$($0 env)\"; echo \"$KUBECONFIG\"; printenv TESTBED_REGISTRY TESTBED_REGISTRY_LOGIN TESTBED_HOST_IP",
                SCRIPT)
            .lines()
            .toList();
  }

  @Override
  public Path kubeconfig() {
    return Path.of(settings.getFirst());
  }

  @Override
  public String hostAddress() {
    return settings.getLast();
  }

  /** The private registry, as HOST:PORT. */
  String registry() {
    return settings.get(1);
  }

  /** A Docker config.json for it. */
  Path registryLogin() {
    return Path.of(settings.get(2));
  }

  /** The CA of its certificate. */
  Path authority() {
    return registryLogin().getParent().resolveSibling("pki/ca.crt");
  }

  @Override
  public void load(Path image) throws Exception {
    Shell.run(Shell.CHECKOUT, SCRIPT, "load-image", image);
  }

  @Override
  public void addSeccompProfile(Path profile) throws Exception {
    Shell.run(
        Shell.CHECKOUT,
        SCRIPT,
        "enter",
        "install",
        "-D",
        "-t",
        "/var/lib/kubelet/seccomp",
        profile);
  }

  @Override
  public Optional<String> publish(Path image, Installation installation) throws Exception {
    for (String tag : List.of("1", "2", "3")) {
      push(image, installation, "node:" + tag);
    }
    installation.inSandboxes(
        "create",
        "secret",
        "generic",
        "registry",
        "--type=kubernetes.io/dockerconfigjson",
        "--from-file=.dockerconfigjson=" + settings.get(2));
    return Optional.of(settings.get(1) + "/" + installation.sandboxNamespace);
  }

  /** Under a new path for each installation, since a node that has an image does not ask again. */
  @Override
  public void push(Path image, Installation installation, String name) throws Exception {
    Shell.run(
        Shell.CHECKOUT, SCRIPT, "push-image", image, installation.sandboxNamespace + "/" + name);
  }

  /** The node's own registry refuses connections until the result is closed. */
  AutoCloseable registryDown() throws Exception {
    Shell.run(
        Shell.CHECKOUT,
        SCRIPT,
        "enter",
        "nft",
        "table ip outage { chain in { type filter hook input priority 0; tcp dport 5000 reject with tcp reset; }; }");
    return () -> Shell.run(Shell.CHECKOUT, SCRIPT, "enter", "nft", "delete table ip outage");
  }

  @Override
  public void close() throws IOException {
    if (!wasUp) {
      assertThat(new ProcessBuilder(SCRIPT.toString(), "down").start().onExit().join().exitValue())
          .isZero();
    }
  }
}
