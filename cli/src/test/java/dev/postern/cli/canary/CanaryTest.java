package dev.postern.cli.canary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.postern.cli.TestDeployment;
import dev.postern.client.GatewayClient;
import dev.postern.controller.context.ProcessContext;
import dev.postern.document.Document;
import dev.postern.document.Labels;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.JobSpec;
import dev.postern.proto.admin.TokenKind;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.support.page.ReportText;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Base64;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Branches put a different canary in each place that they control, and a wiretap on a real gateway
 * looks for them. The branches are the folders of src/test/resources/canary, and what a hostile
 * gateway asks for is in canary-jobs. Each name starts with how its job ends.
 */
@Tag("browser")
class CanaryTest {
  private static final Path CHECKOUT = Path.of(System.getProperty("postern.checkout"));
  private static final Path BRANCHES = CHECKOUT.resolve("cli/src/test/resources/canary");
  private static final Path GATEWAYS_JOBS = CHECKOUT.resolve("cli/src/test/resources/canary-jobs");
  private static final Pattern CANARY = Pattern.compile("canary[a-z]+");

  /** Not in any file: the application makes its cookie at random, from this start. */
  private static final String COOKIE = "sessionvalue";

  private static final String PASSWORD = "pass/word&<known>";
  private static final String PEM_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC";

  /** The application also shows this secret backwards, which no mask can know. */
  private static final String DISGUISED = new StringBuilder(PEM_LINE).reverse().toString();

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

  /** All that the gateway heard, and its jobs by name. */
  private record Heard(String text, Map<String, Job> jobs) {}

  private record Run(Heard unapproved, Heard approved) {}

  /**
   * Runs every branch's own review, and the gateway's jobs on the one that starts. Then it approves
   * all that is held.
   */
  private static Run under(String preset) throws Exception {

    Map<String, String> environment = new HashMap<>(System.getenv());
    environment.putAll(
        Map.of(
            "PASSWORD",
            PASSWORD,
            "KEY",
            "-----BEGIN KEY-----\n" + PEM_LINE + "\n-----END KEY-----\n"));
    try (TestDeployment deployment = new TestDeployment(directory.resolve(preset))) {
      deployment.startRunner(
          """
          policy = %s, capacity = 2
          profiles.all { repositories = ["file://%s/*"], secrets.variables { PASSWORD.env = PASSWORD, KEY.env = KEY } }
          """
              .formatted(preset, directory),
          Optional.of(deployment.token(TokenKind.TOKEN_KIND_ENROL)),
          new ProcessContext(environment, agent, InstantSource.system(), _ -> {}));
      GatewayClient client = deployment.client(deployment.token(TokenKind.TOKEN_KIND_API));

      Map<String, String> ids = new TreeMap<>();
      for (Path branch : Directories.list(BRANCHES)) {
        String name = branch.getFileName().toString();
        ids.put(name, submit(client, name, JobSpec.newBuilder()));
      }
      for (Path file : Directories.list(GATEWAYS_JOBS)) {
        var spec =
            Document.yaml(file.toString(), Files.readString(file)).readInto(JobSpec.newBuilder());
        ids.put(file.getFileName().toString(), submit(client, "failed", spec));
      }
      Map<String, Job> jobs = new TreeMap<>();
      for (var each : ids.entrySet()) {
        Job job = client.awaitEnd(each.getValue());
        jobs.put(each.getKey(), job);
        assertThat(
                job.hasFailure()
                    ? Labels.of(job.getFailure().getFailureClass())
                    : Labels.of(job.getOutcome()))
            .as(job.toString())
            .isEqualTo(each.getKey().replaceFirst("\\..*", ""));
      }
      Heard unapproved = new Heard(deployment.heard(), jobs);

      Iterator<Job> approved = deployment.approveAll(client, ids.values()).iterator();
      return new Run(
          unapproved,
          new Heard(deployment.heard(), Maps.toMap(ids.keySet(), _ -> approved.next())));
    }
  }

  private static String submit(GatewayClient client, String branch, JobSpec.Builder spec)
      throws IOException {
    spec.getSourceBuilder().getGitBuilder().setUrl("file://" + directory.resolve(branch));
    return client.submit(SubmitJobRequest.newBuilder().setSpec(spec).build()).getId();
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
    String heard = under("strict").approved().text();

    assertThat(canariesIn(heard)).isEmpty();
    assertThat(secretsIn(heard)).isEmpty();
    assertThat(heard).doesNotContain(DISGUISED);
  }

  @Test
  void underStandardOnlyWhatWasAskedLeavesUntilSomeoneApproves() throws Exception {
    Run run = under("standard");

    assertThat(canariesIn(run.unapproved().text()))
        .as("the ids, texts and failing steps of postern.yaml")
        .containsExactlyInAnyOrder(
            "canaryid", "canarytext", "canaryselector", "canarypath", "canaryexpected");
    assertThat(run.unapproved().text()).doesNotContain(DISGUISED);
    Job before = run.unapproved().jobs().get("failed");
    assertThat(ReportText.detail(before, before.getFindings(2)))
        .startsWith(
            "Step 1: This did not hold: request: { path: \"/api\", contains: \"canaryexpected\" }")
        .contains("held at the runner");
    assertThat(run.unapproved().jobs().get("invalid-config").getFailure().getMessage())
        .isEqualTo("postern.yaml, line 1 is not valid.");
    assertThat(run.unapproved().jobs().get("not-admitted.commands.yaml").getFailure().getMessage())
        .contains("allow.commands");

    Job after = run.approved().jobs().get("failed");
    assertThat(ReportText.detail(after, after.getFindings(2)))
        .contains("canarybody ***")
        .doesNotContain("held at the runner");
    assertThat(run.approved().jobs().get("invalid-config").getFailure().getMessage())
        .contains("canarykey");
    assertThat(canariesIn(run.approved().text())).contains("canarystdout", "canaryconsole");
    assertThat(secretsIn(run.approved().text())).isEmpty();
  }

  /**
   * This is also the control: it shows that the wiretap can find each canary, and that the
   * gateway's steps reach them.
   */
  @Test
  void underOpenEveryCanaryLeavesAndNoSecretDoes() throws Exception {
    Heard heard = under("open").unapproved();

    assertThat(canariesIn(heard.text())).hasSizeGreaterThan(20).containsExactlyElementsOf(planted);
    assertThat(heard.text()).contains("trace.network", "\"creator\"", "log: canaryconsole ***");
    assertThat(secretsIn(heard.text())).isEmpty();
    Job chosen = heard.jobs().get("failed.steps.yaml");
    assertThat(chosen.getFindingsList().toString())
        .contains("canarytitle", "canarypage", "canarybody", "canaryheader", DISGUISED);
    assertThat(chosen.getArtifactsList())
        .noneMatch(artifact -> artifact.getKind() == ArtifactKind.ARTIFACT_KIND_EXCERPT);
  }
}
