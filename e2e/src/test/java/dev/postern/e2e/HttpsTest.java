package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Pki;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** An application that serves only HTTPS, with a certificate that nobody has signed for it. */
class HttpsTest {
  @TempDir Path directory;

  @Test
  void itsOwnOriginsAreReviewedAndAnotherWithTheSameCertificateIsRefused() throws Exception {
    List<Integer> ports = Shell.freePorts(4);
    Repo app =
        Repo.app(
                directory.resolve("app"),
                """
                start: node shop.cjs application %d
                port: %d
                services: [{ start: node shop.cjs service, port: %d }]
                env: { SERVICE: "%3$d", OTHER: "%d" }
                checks: { accessibility: off }
                health: { timeout: 30s }
                users:
                  ann: { form: { path: /login, username: ann, password: green-tea } }
                requirements:
                  - id: own
                    steps:
                      - goto: /
                      - expect: { url: / }
                      - expect: { text: main socket open }
                      - expect: { text: side socket open }
                      - expect: { text: service reached }
                      - expect: { text: other refused }
                      - expect: { text: other socket refused }
                      - request: { path: /me, status: 401 }
                      - request: "https://localhost:%3$d/"
                  - id: login
                    steps: [user: ann, goto: /me, expect: { text: Ann }, request: { path: /me, contains: Ann }]
                  - { id: other-page, steps: [goto: "https://localhost:%4$d/"] }
                  - { id: other-request, steps: [request: "https://localhost:%4$d/"] }
                  - { id: other-redirect, steps: [request: /away] }
                """
                    .formatted(ports.toArray()))
            .write(
                "shop.cjs",
                Files.readString(Shell.CHECKOUT.resolve("e2e/src/test/resources/https/shop.cjs")));
    Pki pki = new Pki(app.path());
    pki.authority("unknown");
    pki.leaf("self", "unknown", "DNS:another.example");
    Path program = Path.of(System.getProperty("postern", Shell.CHECKOUT + "/target/postern"));
    Postern postern =
        new Postern(program.resolve("bin/postern"), directory.resolve("home"), Map.of());

    try (Shell.Running other =
        Shell.start(app.path(), Map.of("PORT", "" + ports.get(3)), "node", "shop.cjs", "other")) {
      Shell.eventually().until(() -> other.err().contains("listening"));
      Shell.Result review = postern.run("review", app.path(), "--json");

      JsonNode result = review.json();
      assertThat(Postern.verdicts(result))
          .as("%s %s", result.path("failure"), result.get("findings"))
          .containsEntry("own", "met")
          .containsEntry("login", "met")
          .containsEntry("builtin.failed-requests", "unmet")
          .doesNotContainKey("builtin.port");
      assertThat(result.get("findings").valueStream())
          .filteredOn(finding -> finding.get("id").asString().startsWith("other-"))
          .hasSize(3)
          .allSatisfy(finding -> {
            assertThat(finding.get("verdict").asString()).isNotEqualTo("met");
            assertThat(finding.get("detail").asString()).containsIgnoringCase("cert");
          });
      assertThat(other.err()).contains("connection").doesNotContain("request");
    }
    try (Shell.Running open = postern.start("open", app.path())) {
      Shell.eventually().until(() -> open.err().contains("Ctrl-C"));
      assertThat(open.outFile()).content().startsWith("https://localhost:");
    }
  }
}
