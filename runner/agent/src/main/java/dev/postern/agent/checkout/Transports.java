package dev.postern.agent.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.agent.app.Pipes;
import dev.postern.agent.network.Network;
import dev.postern.proto.agent.GitCredentials;
import dev.postern.support.storage.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The variables that take git through the sandbox's network, with the profile's SSH key. */
final class Transports {
  private Transports() {}

  static Map<String, String> prepare(GitCredentials credentials, Network network, Path scratch)
      throws IOException {
    Map<String, String> variables = new HashMap<>(network.variables());
    List<String> options = new ArrayList<>();
    if (network.proxy().isPresent()) {
      Path connect = Pipes.install(Transports.class, "connect.sh", scratch);
      variables.put("POSTERN_PROXY_PORT", Integer.toString(network.proxy().get().getPort()));
      variables.put("GIT_PROXY_COMMAND", connect.toString());
      options.add("ProxyCommand \"" + connect + "\" %h %p");
    }
    if (!credentials.getSshKey().isEmpty()) {
      // ssh refuses a key with CRLF or without its last newline.
      PrivateFiles.write(
          scratch.resolve("key"),
          (credentials.getSshKey().strip().replace("\r", "") + "\n").getBytes(UTF_8));
      options.addAll(
          List.of("IdentitiesOnly yes", "IdentityFile \"" + scratch.resolve("key") + "\""));
    }
    if (!options.isEmpty()) {
      options.addAll(
          List.of(
              "BatchMode yes",
              "StrictHostKeyChecking yes",
              "UserKnownHostsFile \""
                  + Files.write(scratch.resolve("known_hosts"), credentials.getKnownHostsList())
                  + "\""));
      Files.write(scratch.resolve("ssh_config"), options);
      variables.put("GIT_SSH", Pipes.install(Transports.class, "ssh.sh", scratch).toString());
      variables.put("GIT_SSH_VARIANT", "ssh");
    }
    return variables;
  }
}
