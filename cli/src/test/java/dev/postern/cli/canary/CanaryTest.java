package dev.postern.cli.canary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.cli.client.ConsoleClient;
import dev.postern.cli.client.GatewayClient;
import dev.postern.cli.client.RunnerOptions;
import dev.postern.controller.Controller;
import dev.postern.controller.Host;
import dev.postern.controller.RunnerConfig;
import dev.postern.gateway.Gateway;
import dev.postern.gateway.GatewayConfig;
import dev.postern.proto.Decision;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Source;
import dev.postern.proto.admin.TokenKind;
import dev.postern.proto.admin.TokenRequest;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.Item;
import dev.postern.support.config.Section;
import dev.postern.support.document.Labels;
import dev.postern.support.pki.EnrolmentToken;
import dev.postern.support.storage.Directories;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/**
 * Branches put a different canary in each place that they control, and a wiretap on a real gateway
 * looks for them. The branches are the folders of src/test/resources/canary.
 */
class CanaryTest {
  private static final Path CHECKOUT = Path.of(System.getProperty("postern.checkout"));
  private static final Path BRANCHES = CHECKOUT.resolve("cli/src/test/resources/canary");
  private static final Pattern CANARY = Pattern.compile("canary[a-z]+");

  /** Not in any file: the application makes its cookie at random, from this start. */
  private static final String COOKIE = "sessionvalue";

  private static final String PASSWORD = "pass/word&<known>";
  private static final String PEM_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC";

  @TempDir static Path directory;
  private static final Set<String> planted = new TreeSet<>();
  private static Path agent;

  @BeforeAll
  static void plant() throws Exception {
    for (Path branch : Directories.list(BRANCHES)) {
      String script =
          """
          cp -r "$0" "$1" && cd "$1" && git init -q && git add -A &&
          if [ -e .gitmodules ]; then git update-index --add --cacheinfo 160000,%s,canarysubmodule; fi &&
          git -c user.name=canaryauthor -c user.email=a@example.com -c commit.gpgsign=false commit -qm canarymessage\
          """
              .formatted("1".repeat(40));
      assertThat(
              new ProcessBuilder(
                      "sh",
                      "-c",
                      script,
                      branch.toString(),
                      directory.resolve(branch.getFileName()).toString())
                  .start()
                  .waitFor())
          .isZero();
      CANARY.matcher(script).results().forEach(found -> planted.add(found.group()));
      for (Path file : Directories.list(branch)) {
        CANARY
            .matcher(file.getFileName() + " " + Files.readString(file))
            .results()
            .forEach(found -> planted.add(found.group()));
      }
    }
    agent =
        Files.writeString(
            directory.resolve("agent"),
            """
            #!/bin/sh
            export PLAYWRIGHT_DRIVER_DIR='%s/runner/agent/target/playwright/driver'
            exec '%s/bin/java' -XX:TieredStopAtLevel=1 -cp '%s' dev.postern.agent.AgentMain "$@"
            """
                .formatted(
                    CHECKOUT,
                    System.getProperty("java.home"),
                    System.getProperty("java.class.path")));
    assertThat(agent.toFile().setExecutable(true)).isTrue();
  }

  /** Reviews every branch, approves all that is held, and returns all that the gateway heard. */
  private static String heardUnder(String preset) throws Exception {
    Wiretap wiretap = new Wiretap();
    Path data = directory.resolve(preset);
    String settings =
        """
        driver = local, policy = %s, capacity = 2
        profiles.all { repositories = ["file://%s/*"], secrets.variables { PASSWORD.env = PASSWORD, KEY.env = KEY } }
        """
            .formatted(preset, directory);
    Map<String, String> environment = new HashMap<>(System.getenv());
    environment.putAll(
        Map.of(
            "PASSWORD",
            PASSWORD,
            "KEY",
            "-----BEGIN KEY-----\n" + PEM_LINE + "\n-----END KEY-----\n"));
    try (Gateway gateway =
            Gateway.start(
                GatewayConfig.from(
                    Section.parse(
                        "test", "listen = \"127.0.0.1:0\", tunnelListen = \"127.0.0.1:0\"", data),
                    data.resolve("gateway")),
                InstantSource.system(),
                wiretap);
        Controller _ =
            Controller.start(
                RunnerConfig.from(
                    Section.parse(
                        "test",
                        settings + "gateway = \"127.0.0.1:" + gateway.tunnelPort() + "\"",
                        data),
                    Optional.empty(),
                    data.resolve("runner")),
                Optional.of(
                    EnrolmentToken.parse(
                        gateway
                            .tokens()
                            .create(
                                "acme",
                                TokenRequest.newBuilder()
                                    .setKind(TokenKind.TOKEN_KIND_ENROL)
                                    .build())
                            .getSecret())),
                new Host(environment, agent, InstantSource.system(), _ -> {}))) {
      var client =
          new GatewayClient(
              gateway.url().toString(),
              gateway
                  .tokens()
                  .create(
                      "acme", TokenRequest.newBuilder().setKind(TokenKind.TOKEN_KIND_API).build())
                  .getSecret(),
              Optional.empty());
      Map<String, String> jobs = new TreeMap<>();
      for (Path branch : Directories.list(BRANCHES)) {
        GitSource.Builder git =
            GitSource.newBuilder().setUrl("file://" + directory.resolve(branch.getFileName()));
        jobs.put(
            branch.getFileName().toString(),
            client
                .submit(
                    SubmitJobRequest.newBuilder()
                        .setSpec(JobSpec.newBuilder().setSource(Source.newBuilder().setGit(git)))
                        .build())
                .getId());
      }
      for (var each : jobs.entrySet()) {
        Job job = client.watch(each.getValue(), _ -> {}, _ -> {});
        assertThat(
                job.hasFailure()
                    ? Labels.of(job.getFailure().getFailureClass())
                    : Labels.of(job.getOutcome()))
            .as(job.toString())
            .isEqualTo(each.getKey());
      }
      try (ConsoleClient console =
          CommandLine.populateCommand(new RunnerOptions(), "--data=" + data.resolve("runner"))
              .console()) {
        for (Item item : console.held().getItemsList()) {
          assertThat(
                  console
                      .decide(
                          DecideRequest.newBuilder()
                              .setApprove(true)
                              .setReason("all")
                              .putDigests(item.getId(), item.getSha256())
                              .build())
                      .getItemsList())
              .hasSize(1);
        }
      }
      for (String id : jobs.values()) {
        Awaitility.await()
            .atMost(Duration.ofMinutes(1))
            .until(() ->
                client.get(id).getArtifactsList().stream()
                    .noneMatch(artifact -> artifact.getDecision() == Decision.DECISION_HELD));
      }
      return wiretap.heard();
    }
  }

  private static List<String> canariesIn(String heard) {
    return planted.stream().filter(heard::contains).toList();
  }

  private static List<String> secretsIn(String heard) {
    return Stream.of(
            COOKIE,
            "bearervalue",
            "typedvalue",
            PEM_LINE,
            PASSWORD,
            "pass%2Fword",
            "word&amp;",
            Base64.getEncoder().encodeToString(PASSWORD.getBytes(UTF_8)).substring(0, 16))
        .filter(heard::contains)
        .toList();
  }

  @Test
  void underStrictNothingThatABranchChoseLeaves() throws Exception {
    String heard = heardUnder("strict");
    assertThat(canariesIn(heard)).isEmpty();
    assertThat(secretsIn(heard)).isEmpty();
  }

  @Test
  void underStandardNoSecretLeavesEvenWhenAllIsApproved() throws Exception {
    String heard = heardUnder("standard");
    assertThat(canariesIn(heard)).contains("canarystdout", "canaryconsole");
    assertThat(secretsIn(heard)).isEmpty();
  }

  /** This is also the control: it shows that the wiretap can find each canary. */
  @Test
  void underOpenEveryCanaryLeavesAndNoSecretDoes() throws Exception {
    String heard = heardUnder("open");
    assertThat(canariesIn(heard)).hasSizeGreaterThan(20).containsExactlyElementsOf(planted);
    assertThat(heard).contains("trace.network", "\"creator\"", "log: canaryconsole ***");
    assertThat(secretsIn(heard)).isEmpty();
  }
}
