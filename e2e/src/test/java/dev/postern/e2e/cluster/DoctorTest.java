package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.postern.e2e.support.Shell;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The profiles whose names start with "bad" each have one setting broken. */
class DoctorTest extends OnCluster {
  private List<String> doctor(int exitCode, Object... options) throws Exception {
    Shell.Result result = installation.onRunner("", "doctor", "--json", options);
    assertThat(result.exitCode()).as(result.toString()).isEqualTo(exitCode);
    return result
        .out()
        .lines()
        .map(Shell.JSON::readTree)
        .map(check ->
            Stream.of("result", "name", "detail", "remedy")
                .map(key -> check.path(key).asString(""))
                .collect(Collectors.joining(" | ")))
        .toList();
  }

  @BeforeAll
  void repository() throws Exception {
    var _ = fixture.app("shop/checked", "");
  }

  @Test
  void aSoundProfilePassesEveryCheck() throws Exception {
    assertThat(
            doctor(0, "--profile=bank", "--repository", CustomerNetwork.GIT + "/shop/checked")
                .stream()
                .map(line -> line.replaceFirst("(.*? \\| .*?) \\|.*", "$1")))
        .contains(
            "ok | rbac",
            "ok | tunnel",
            "ok | git server",
            "ok | registry npm",
            "ok | registry pypi",
            "ok | host",
            "ok | dns",
            "ok | service",
            "ok | network policy",
            "ok | isolation",
            "ok | browser");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          bad-dns      ; git server | git.corp.test:443 does not resolve      ; dns.nameservers
          bad-ca       ; git server | git.corp.test:                           ; certificates.authorities
          bad-bundle   ; secrets                                              ; the key empty of the ConfigMap corp: is empty
          bad-secret   ; secrets                                              ; the key key of the Secret absent does not exist
          bad-range    ; git server                                           ; egress.privateRanges
          bad-logins   ; git | Could not fetch                                ; git.token
          """)
  @Tag("long")
  void eachBrokenSettingIsNamed(String profile, String check, String setting) throws Exception {
    assertThat(doctor(1, "--profile", profile))
        .anyMatch(line -> line.startsWith("failed | " + check) && line.contains(setting))
        .matches(lines ->
            !profile.equals("bad-logins")
                || lines.stream()
                        .filter(line ->
                            line.matches("failed . registry (npm|pypi) .*401.*registries.*"))
                        .count()
                    == 2);
  }

  @Test
  @Tag("long")
  void aMissingPullSecretIsNamed() throws Exception {
    assumeTrue(fixture.cluster instanceof Testbed, "only the testbed has a registry");
    assertThat(doctor(1, "--profile=bad-pull"))
        .anyMatch(line -> line.matches("failed . runtime.*cannot be pulled.*pull secrets.*"));
  }

  @Test
  void anEmptyBundleIsNamedAtStart() throws Exception {
    assertThat(installation.kubectl("logs", "deploy/runner"))
        .contains("the key empty of the ConfigMap corp: is empty");
  }

  @Test
  void aNetworkPolicyThatIsNotEnforcedIsNamed() throws Exception {
    installation.apply(
        installation.sandboxNamespace,
        """
        { apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: { name: open }, spec: { podSelector: {}, policyTypes: [Egress], egress: [{}] } }\
        """);
    try {
      assertThat(doctor(1, "--profile=plain"))
          .anyMatch(line ->
              line.startsWith("failed | network policy | The sandbox can reach the API server."))
          .anyMatch(line -> line.matches("failed . isolation .*probe port and the name server.*"));
    } finally {
      installation.inSandboxes("delete", "networkpolicy", "open");
    }
  }
}
