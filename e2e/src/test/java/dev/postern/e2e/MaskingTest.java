package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/**
 * What real programs and a real browser make of sensitive text, under a policy that releases all.
 */
class MaskingTest {
  private static final int MAGENTA = 0xff00ff;
  private static final int BLUE = 0x0000ff;
  private static final String POLICY =
      """
      findings = redacted
      rules = [{ name = everything, when = "true", action = allow }]
      patterns { patient = "Patient \\\\d{4} \\\\d{4} \\\\d{4}", ticket = "T-\\\\d{4}" }
      unmasked = [ticket]
      cover = [".balance"]
      """;
  private static final String SECRETS =
      """
      DATABASE_URL=postgres://shop:walrus%40tusk9@db.corp.example/shop
      ACCOUNT='{"type": "service_account", "client_secret": "pelican-beak"}'
      KEY=heron-wing-42
      PHRASE="otter  ^|it's {é} \\"holt\\"~*(kelp)"
      """;
  private static final String SETTINGS =
      """
      start: node telling.cjs
      record: [accessibility, console, har, trace, video]
      checks: { accessibility: off }
      requirements:
        - { id: parts, steps: [goto: /parts, screenshot: parts, expect: {text: absent}] }
        - { id: fetch, steps: [goto: /fetch] }
        - { id: cut, steps: [goto: /jwt, expect: {text: absent}] }
        - { id: pattern, steps: [goto: /pattern, expect: {text: absent}] }
        - { id: people, steps: [goto: /people, screenshot: {name: people, fullPage: true}] }
        - { id: moving, steps: [goto: /moving, screenshot: moving-1, screenshot: moving-2, screenshot: moving-3] }
        - { id: ticket, steps: [goto: /ticket, screenshot: ticket] }
        - { id: bank, steps: [goto: /bank, expect: {selector: .balance, text: Babbage}, screenshot: bank, expect: {text: absent}] }
        - { id: api, steps: [request: {path: /api, contains: absent}] }
      """;

  @TempDir static Path directory;
  private static Postern postern;
  private static Repo app;
  private static JsonNode result;

  /** The result, and every artifact but the pictures. */
  private static String released;

  @BeforeAll
  static void review() throws Exception {
    postern = Postern.in(directory);
    Files.writeString(directory.resolve("policy.conf"), POLICY);
    Files.writeString(directory.resolve("secrets.env"), SECRETS);
    app =
        Repo.app(directory.resolve("app"), SETTINGS)
            .write(
                "telling.cjs", Files.readString(Path.of("src/test/resources/masking/telling.cjs")))
            .write(
                "key.pem",
                "-----BEGIN PRIVATE"
                    + " KEY-----\n"
                    + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n"
                        .repeat(20)
                    + "-----END PRIVATE KEY-----\n")
            .commit();
    result = postern.run("review", app.path(), options(), "--json", "--out", "out").json();
    StringBuilder all = new StringBuilder(result.toString());
    try (Stream<Path> files = Files.list(directory.resolve("out/artifacts"))) {
      for (Path file : files.toList()) {
        if (!file.toString().matches(".*\\.(png|webm|zip)")) {
          all.append(Files.readString(file, ISO_8859_1));
        }
      }
    }
    released = all.toString();
  }

  private static Object[] options() {
    return new Object[] {"--policy", "policy.conf", "--env-file", "secrets.env"};
  }

  private static Path artifact(String name) {
    return directory.resolve("out/artifacts").resolve(name);
  }

  private static String detail(String id) {
    return result
        .get("findings")
        .valueStream()
        .filter(finding -> finding.get("id").asString().equals(id))
        .findFirst()
        .orElseThrow()
        .get("detail")
        .asString();
  }

  private static List<String> linesWith(String word) {
    return released.lines().filter(line -> line.matches("(?is).*" + word + ".*")).toList();
  }

  private static boolean shows(Path picture, int colour) throws IOException {
    BufferedImage image = ImageIO.read(picture.toFile());
    return Arrays.stream(
            image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()))
        .anyMatch(pixel -> (pixel & 0xffffff) == colour);
  }

  @ParameterizedTest
  @ValueSource(strings = {"walrus", "pelican", "heron", "otter", "kelp", "pa\\$\\$x"})
  void noSpellingOfASecretOrOfItsPartsLeaves(String word) {
    assertThat(linesWith(word)).isEmpty();
  }

  @Test
  void whatStandsBesideASecretsPartsStays() {
    assertThat(detail("parts")).contains("*** on db.corp.example, service_account ***");
    assertThat(released).contains("node *** ***", "python *** ***", "GET /missing/*** answered");
  }

  @Test
  void textIsMaskedBeforeItIsCut() {
    assertThat(detail("cut")).endsWith("xxx=***…");
    assertThat(detail("pattern")).endsWith("word ***…");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parts", "people", "moving-1", "moving-2", "moving-3", "bank"})
  void whatTextWouldMaskIsPaintedOverAndTheRestIsNot(String name) throws IOException {
    assertThat(shows(artifact(name + ".png"), MAGENTA)).as("sensitive text shows").isFalse();
    assertThat(shows(artifact(name + ".png"), BLUE)).as("harmless text shows").isTrue();
  }

  @Test
  void aVideoLeavesOnlyIfItShowedNothingThatIsMasked() throws IOException {
    assertThat(artifact("people.webm")).doesNotExist();
    assertThat(artifact("ticket.webm")).exists();
    assertThat(artifact("bank.webm")).doesNotExist();
    assertThat(shows(artifact("ticket.png"), BLUE)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"Babbage\\b(?!\\\\*\")", "98,?765", "since May", "Points:? \"?73", "unshown"})
  void whatThePolicyCoversIsInNoText(String word) {
    assertThat(linesWith(word)).isEmpty();
  }

  @Test
  void stepsCheckACoveredElementAndWhatCannotBeCleanedOfItIsWithheld() {
    assertThat(result.at("/findings/7/step").asInt()).isEqualTo(4);
    assertThat(detail("bank")).contains("Savings *** Points ***");
    assertThat(artifact("bank.har")).content().contains("/api");
    assertThat(artifact("bank-trace.zip")).doesNotExist();
  }

  @Test
  void aSessionsAnswersAreMaskedBeforeTheyAreCutAndHoldNothingCovered() throws Exception {
    try (Shell.Running open = postern.start("session", "open", app.path(), options())) {
      Shell.eventually().until(() -> Files.readString(open.outFile()).endsWith("\n"));
      String id = Files.readString(open.outFile()).strip();
      postern.run("session", "step", id, "goto: /bank");
      assertThat(postern.run("session", "step", id, "snapshot").out())
          .contains("Savings", "[ref=e")
          .doesNotContain("Babbage", "765", "73");
      assertThat(postern.run("session", "step", id, "read: {path: key.pem, from: 3, to: 5}").out())
          .isEqualToIgnoringNewLines("***");
      assertThat(postern.run("session", "step", id, "run: cat key.pem; yes | head -c 65000").out())
          .contains("y\ny\n")
          .doesNotContain("MIIE");
      postern.run("session", "step", id, "goto: /endless");
      postern.run("session", "step", id, "screenshot", "--out", "endless.png");
      assertThat(shows(directory.resolve("endless.png"), MAGENTA)).isFalse();

      // A restart that fails makes the session start its browsing anew.
      for (String move : List.of("telling.cjs away", "away telling.cjs")) {
        postern.run("session", "step", id, "run: mv " + move);
        postern.run("session", "step", id, "restart");
      }
      postern.run("session", "step", id, "goto: /points");
      assertThat(postern.run("session", "step", id, "snapshot").out())
          .contains("You have *** points");
    }
  }
}
