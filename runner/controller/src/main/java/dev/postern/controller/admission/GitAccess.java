package dev.postern.controller.admission;

import dev.postern.proto.agent.GitCredentials;
import dev.postern.support.config.Section;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A profile's "git" section. */
record GitAccess(
    String username,
    Optional<SecretSource> token,
    Optional<SecretSource> sshKey,
    List<String> knownHosts) {
  static GitAccess from(Section section, Path mounted) {
    section.only("username", "token", "sshKey", "knownHosts");
    List<String> knownHosts =
        section.texts("knownHosts").stream().flatMap(String::lines).map(String::strip).toList();
    if (section.has("sshKey") && knownHosts.isEmpty()) {
      throw section.problem(
          "sshKey",
          "needs knownHosts beside it, with the lines that ssh-keyscan prints for the server");
    }
    return new GitAccess(
        section.optionalText("username").orElse("x-access-token"),
        SecretSource.from(section, "token", mounted),
        SecretSource.from(section, "sshKey", mounted),
        knownHosts);
  }

  GitCredentials read(Map<String, String> environment) {
    return GitCredentials.newBuilder()
        .setUsername(username)
        .setToken(token.map(source -> source.word(environment)).orElse(""))
        .setSshKey(sshKey.map(source -> source.read(environment)).orElse(""))
        .addAllKnownHosts(knownHosts)
        .build();
  }
}
