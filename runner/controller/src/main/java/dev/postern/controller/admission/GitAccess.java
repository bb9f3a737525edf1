package dev.postern.controller.admission;

import dev.postern.proto.agent.GitCredentials;
import dev.postern.support.config.Section;
import dev.postern.support.network.HostRule;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A profile's "git" section. */
record GitAccess(
    String username,
    Optional<SecretSource> token,
    Optional<SecretSource> sshKey,
    Optional<SecretSource> writeToken,
    Optional<SecretSource> writeSshKey,
    List<String> knownHosts,
    boolean fromGateway,
    List<HostRule> lfsHosts) {
  /** With egress.hosts, this keeps a grant within what the proxy reads. */
  private static final int MAX_LFS_HOSTS = 20;

  static GitAccess from(Section section, Path mounted) {
    section.only(
        "username",
        "token",
        "sshKey",
        "writeToken",
        "writeSshKey",
        "knownHosts",
        "fromGateway",
        "lfsHosts");
    if (section.texts("lfsHosts").size() > MAX_LFS_HOSTS) {
      throw section.problem(
          "lfsHosts", "may have at most " + MAX_LFS_HOSTS + " entries; use a wildcard");
    }
    List<String> knownHosts =
        section.texts("knownHosts").stream().flatMap(String::lines).map(String::strip).toList();
    for (String key : List.of("sshKey", "writeSshKey")) {
      if (section.has(key) && knownHosts.isEmpty()) {
        throw section.problem(
            key,
            "needs knownHosts beside it, with the lines that ssh-keyscan prints for the server");
      }
    }
    return new GitAccess(
        section.optionalText("username").orElse("x-access-token"),
        SecretSource.from(section, "token", mounted),
        SecretSource.from(section, "sshKey", mounted),
        SecretSource.from(section, "writeToken", mounted),
        SecretSource.from(section, "writeSshKey", mounted),
        knownHosts,
        section.flag("fromGateway", false),
        section.parsedList("lfsHosts", HostRule::parse));
  }

  GitCredentials read(Map<String, String> environment) {
    return credentials(token, sshKey, environment);
  }

  /** Never the credentials of the checkout, which have been in a sandbox with the branch's code. */
  GitCredentials readToWrite(Map<String, String> environment) {
    return credentials(writeToken, writeSshKey, environment);
  }

  private GitCredentials credentials(
      Optional<SecretSource> token,
      Optional<SecretSource> sshKey,
      Map<String, String> environment) {
    return GitCredentials.newBuilder()
        .setUsername(username)
        .setToken(token.map(source -> source.word(environment)).orElse(""))
        .setSshKey(sshKey.map(source -> source.read(environment)).orElse(""))
        .addAllKnownHosts(knownHosts)
        .build();
  }
}
