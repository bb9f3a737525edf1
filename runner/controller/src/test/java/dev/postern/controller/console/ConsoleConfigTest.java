package dev.postern.controller.console;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.support.config.Section;
import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings that would expose the console, or lock everyone out, are refused at start. */
class ConsoleConfigTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          listen = "0.0.0.0:8082"                                                         ; https://c.example ; needs tls
          oidc { issuer = "https://i.example", clientId = c }, roles.approvers = [a]      ;                   ; needs approvals.consoleUrl
          oidc { issuer = "https://i.example", clientId = c }, roles.approvers = [a]      ; http://c.example  ; needs approvals.consoleUrl
          oidc { issuer = "http://i.example", clientId = c }, roles.approvers = [a]       ; https://c.example ; must be an https URL
          oidc { issuer = "https://i.example", clientId = c }                             ; https://c.example ; needs roles
          oidc { issuer = "https://i.example", clientID = c }, roles.approvers = [a]      ; https://c.example ; clientId
          roles.approvers = [a]                                                           ; https://c.example ; from RBAC
          roles.readers = [{ groups = [a] }]                                              ; https://c.example ; groups and repositories
          """)
  void aMistakeIsNamed(String settings, String url, String message) {
    assertThatThrownBy(() ->
            ConsoleConfig.from(
                Section.parse("runner.conf", settings, Path.of("")),
                Optional.ofNullable(url).map(URI::create),
                Path.of("")))
        .hasMessageContaining(message);
  }
}
