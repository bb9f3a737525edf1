package dev.postern.controller.admission;

import dev.postern.proto.agent.ClientCertificate;
import dev.postern.support.config.Section;
import dev.postern.support.network.HostRule;
import dev.postern.support.pki.Pem;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A profile's "certificates" section. */
record Certificates(List<SecretSource> authorities, List<Client> clients) {

  record Client(List<HostRule> hosts, SecretSource certificate, SecretSource key) {}

  static Certificates from(Section section, Path mounted) {
    section.only("authorities", "clients");
    return new Certificates(
        SecretSource.list(section, "authorities", mounted),
        section.sections("clients").stream().map(each -> client(each, mounted)).toList());
  }

  private static Client client(Section section, Path mounted) {
    section.only("hosts", "certificate", "key");
    if (section.texts("hosts").isEmpty()) {
      throw section.problem("hosts", "must list the hosts that get this certificate");
    }
    return new Client(
        section.parsedList("hosts", HostRule::parse),
        SecretSource.required(section, "certificate", mounted),
        SecretSource.required(section, "key", mounted));
  }

  /**
   * Each certificate is encoded again, since tools differ in the comments and line endings that
   * they accept.
   */
  List<String> readAuthorities(Map<String, String> environment) {
    return authorities.stream()
        .flatMap(source -> read(source, environment).stream())
        .distinct()
        .toList();
  }

  List<ClientCertificate> readClients(Map<String, String> environment) {
    return clients.stream()
        .map(client ->
            ClientCertificate.newBuilder()
                .addAllHosts(client.hosts().stream().map(HostRule::toString).toList())
                .setChain(String.join("", read(client.certificate(), environment)))
                .setKey(
                    Pem.of(Pem.privateKey(client.key().label(), client.key().read(environment))))
                .build())
        .toList();
  }

  private static List<String> read(SecretSource source, Map<String, String> environment) {
    return source.certificates(environment).stream().map(Pem::of).toList();
  }
}
