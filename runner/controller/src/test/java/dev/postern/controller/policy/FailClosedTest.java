package dev.postern.controller.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.controller.policy.Rule.Action;
import dev.postern.proto.console.JobFacts;
import dev.postern.support.config.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A slip in a policy is refused, and a rule releases no more than it says. */
class FailClosedTest {
  private static final String BASELINE =
      """
      findings = redacted
      patterns.account = "ACC-[0-9]{8}"
      unmasked = [email]
      cover = [".balance"]
      rules = [
        { name = no-traces, when = "artifact.kind == 'trace'", action = deny }
        { name = seen, when = "artifact.kind in ['patch', 'video']", action = hold, approvers = [appsec] }
        { name = logs, when = "artifact.kind == 'log'", action = allow }
      ]
      """;

  @TempDir Path directory;

  private Policy policy(String text) throws IOException {
    Files.writeString(directory.resolve("baseline.conf"), BASELINE);
    return Policy.from(Section.read(Files.writeString(directory.resolve("policy.conf"), text)));
  }

  private static String rule(String when, String action) {
    return "{ name = " + action + ", when = \"" + when + "\", action = " + action + " }";
  }

  private static PolicyInput input(String kind, String destination) {
    return input(kind, destination, JobFacts.getDefaultInstance());
  }

  private static PolicyInput input(String kind, String destination, JobFacts job) {
    return new PolicyInput(
        kind,
        "destination",
        1,
        PolicyInput.mediaTypeOf(kind),
        List.of(),
        job,
        PolicyInput.REVIEW,
        destination);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          artifact.kind == 'screenshot';                 allow; screenshot; gateway; ALLOW
          artifact.kind == 'screenshot';                 allow; screenshot; model;   DENY
          artifact.kind == 'patch';                      hold;  patch;      git;     DENY
          true;                                          allow; patch;      git;     DENY
          artifact.name == 'destination';                allow; patch;      git;     DENY
          true // destination;                           allow; patch;      git;     DENY
          [1].all(destination, destination == 1);        allow; patch;      git;     DENY
          destination != 'model';                        allow; patch;      git;     ALLOW
          ['git'].exists(each, each == destination);     allow; patch;      git;     ALLOW
          true;                                          allow; excerpt;    gateway; DENY
          artifact.kind != 'trace';                      hold;  excerpt;    gateway; DENY
          artifact.name != 'excerpt';                    allow; excerpt;    gateway; DENY
          artifact.kind in ['log', 'excerpt'];           hold;  excerpt;    gateway; HOLD
          """)
  void aRuleReleasesOnlyWhatItNames(
      String when, String action, String kind, String destination, Action expected)
      throws IOException {
    assertThat(
            policy("rules = [" + rule(when, action) + "]")
                .decide(input(kind, destination))
                .action())
        .isEqualTo(expected);
  }

  @Test
  void aDenialHoldsEverywhereAndThePresetsReachEveryDestination() throws IOException {
    Policy denying =
        policy(
            "rules = ["
                + rule("true", "deny")
                + ", "
                + rule("destination != 'git'", "allow")
                + "]");
    assertThat(denying.decide(input("log", "model")).describe())
        .isEqualTo("deny, by the rule deny");
    for (String destination : PolicyInput.DESTINATIONS) {
      for (String kind : List.of("patch", "excerpt")) {
        assertThat(
                Policy.from(new PolicyOrigin.Preset("open").read())
                    .decide(input(kind, destination))
                    .action())
            .isEqualTo(Action.ALLOW);
        assertThat(
                Policy.from(new PolicyOrigin.Preset("standard").read())
                    .decide(input(kind, destination))
                    .action())
            .isEqualTo(Action.HOLD);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "include \"baseline.conf\"\nrules = []",
        "include required(file(\"baseline.conf\"))\nrules = [] ${rules}",
        "include \"baseline.conf\"\ncover = []",
        "include \"baseline.conf\"\npatterns = null",
        "include \"baseline.conf\"\npatterns { account = x }",
        "include \"baseline.conf\"\nunmasked += credential",
        "rules = [] # rules = []\r\n\"rules\" : []",
        "{ findings = verdicts\nfindings = redacted }",
        "rules = [{ name = a, when = \"true\", action = deny\nname = b, when = \"true\", action = allow }]",
        "rules = [\n{ name = a, when = \"true\", action = deny } { name = b, when = \"true\", action = allow }]"
      })
  void aValueThatReplacesAnotherIsRefusedWithItsLine(String text) {
    assertThatThrownBy(() -> policy(text))
        .hasMessageMatching(".*policy.conf, line 2: .* is already set .*line \\d+.*");
  }

  @Test
  void listsMayGrowAndObjectsMerge() throws IOException {
    Policy policy =
        policy(
            """
            include "baseline.conf" // rules = []
            patterns { other = "rules = [{]" }
            cover = ${cover} ["a#b"]
            rules += { name = a, when = \"""artifact.name == "}"
              \""", action = deny }
            rules += { name = b, when = "true", action = hold }
            """);
    assertThat(policy.rules())
        .extracting(Rule::name)
        .containsExactly("no-traces", "seen", "logs", "a", "b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          artifact.kind == 'traces';                              did you mean "trace"
          'traces' != artifact.kind;                              unknown kind
          artifact.kind in ['har'] + ['traces'];                  unknown kind
          artifact.kind in {'traces': 1};                         unknown kind
          {'traces': true}[artifact.kind];                        unknown kind
          ['traces'].exists(k, string(artifact.kind) == k);       unknown kind
          artifact.kind.startsWith('screan');                     unknown kind
          artifact.kind.matches('^(har|traces)$');                unknown kind
          artifact.name.matches('(');                             not valid RE2
          artifact.mediaType == 'image/pgn';                      did you mean "image/png"
          artifact.mediaType.startsWith('images/');               unknown media type
          destination == (artifact.size > 1 ? 'git' : 'modle');   unknown destination
          job.kind == 'fixes';                                    unknown job kind
          'emial' in artifact.detected;                           unknown detector
          artifact.detected.exists(d, d in ['emial']);            unknown detector
          artifact.detected.filter(d, d != 'email') == ['card'];  unknown detector
          job.repository == 'https://git.example/hr/payroll.git'; write 'https://git.example/hr/payroll'
          job.repository in ['https://git.example/hr/Payroll'];   write 'https://git.example/hr/payroll'
          job.repository != 'git@git.example:hr/payroll';         write 'ssh://git.example/hr/payroll'
          job.repository == 'git.example/hr/payroll';             no job has
          job.repository == 'https://git.example/hr/*';           startsWith
          job.repository.endsWith('/payroll.git');                never has
          job.repository.endsWith('/payroll/');                   never has
          job.repository.contains('/HR/');                        never has
          job.repository.startsWith('https://git.example:443/');  never has
          job.repository.startsWith('git.example/hr');            never has
          job.repository.matches('/Payroll$');                    never has
          job.ref == 'refs/heads/main';                           write 'main'
          job.ref.startsWith('refs/heads/release/');              write 'release/'
          """)
  void aComparisonThatCannotHoldIsRefusedWithItsLine(String when, String message) {
    assertThatThrownBy(() -> policy("rules = [\n" + rule(when, "deny") + "]"))
        .hasMessageContaining("policy.conf, line 2: when ")
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          job.repository == 'https://git.example/hr/payroll';      https://git.example/hr/%70ayroll;     ;                DENY
          job.repository == 'https://git.example/hr/payroll';      https://git.example/HR/Payroll;       ;                DENY
          job.repository == 'https://git.example/hr/payroll';      ssh://git.example:2222/hr/payroll;    ;                DENY
          job.repository == 'https://git.example/hr/payroll';      https://git.example:8443/hr/payroll;  ;                ALLOW
          job.repository == 'https://git.example/hr/payroll';      ssh://other.example/hr/payroll;       ;                ALLOW
          job.repository.startsWith('ssh://git.example/hr/');      http://git.example/hr/payroll;        ;                DENY
          job.repository.startsWith('https://git.example');        ssh://git.example/hr/payroll;         ;                DENY
          job.repository.matches('^https://git.example/hr/.*');    ssh://git.example/hr/payroll;         ;                DENY
          job.repository in ['https://h/a', 'ssh://h/b'];          ssh://h/a;                            ;                DENY
          !job.repository.startsWith('https://git.example/open/'); ssh://git.example/open/site;          ;                ALLOW
          job.repository == 'file:///srv/Payroll';                 file:///srv/payroll;                  ;                ALLOW
          job.ref == 'main';                                       snapshot:1;                           refs/heads/main; DENY
          job.ref == 'main';                                       snapshot:1;                           heads/main;      DENY
          job.ref == 'v1';                                         snapshot:1;                           refs/tags/v1;    DENY
          job.ref == 'main';                                       snapshot:1;                refs/heads/heads/main;      ALLOW
          """)
  void noSpellingOfARepositoryOrARefEscapesADenial(
      String when, String repository, String ref, Action expected) throws IOException {
    JobFacts job =
        JobFacts.newBuilder().setRepository(repository).setRef(ref == null ? "" : ref).build();
    assertThat(
            policy("rules = [" + rule(when, "deny") + ", " + rule("true", "allow") + "]")
                .decide(input("log", "gateway", job))
                .action())
        .isEqualTo(expected);
  }

  @Test
  void aTeamAddsToABaselineAndTheStricterRuleDecides() throws IOException {
    Policy team =
        policy(
            """
            extends = baseline.conf
            patterns.order = "ORD-[0-9]+"
            cover = [".total"]
            rules = [
              { name = no-video, when = "artifact.kind == 'video' || 'account' in artifact.detected", action = deny }
              { name = rest, when = "destination in ['gateway', 'git']", action = allow }
            ]
            """);
    // As a restart reads it from the ledger, with no file at hand.
    for (Policy each :
        List.of(team, Policy.from(Section.parse("ledger", team.text(), Path.of(""))))) {
      assertThat(each.decide(input("trace", "gateway")).describe())
          .isEqualTo("deny, by the rule no-traces");
      assertThat(each.decide(input("video", "gateway")).describe())
          .isEqualTo("deny, by the rule no-video");
      assertThat(each.decide(input("patch", "git")).describe()).isEqualTo("hold, by the rule seen");
      assertThat(each.decide(input("har", "gateway")).describe())
          .isEqualTo("allow, by the rule rest");
      assertThat(each.cover()).containsExactly(".balance", ".total");
      assertThat(each.detectors()).extracting("name").contains("account", "order");
      assertThat(each.hash()).isEqualTo(team.hash());
    }
    String excerpts =
        "findings = verdicts, rules = [" + rule("artifact.kind == 'excerpt'", "allow") + "]";
    assertThat(
            policy("extends = standard, " + excerpts).decide(input("excerpt", "gateway")).action())
        .isEqualTo(Action.HOLD);
    assertThat(policy("extends = strict, " + excerpts).decide(input("excerpt", "gateway")).action())
        .isEqualTo(Action.DENY);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          strict;        findings = redacted;       line 2: findings cannot be redacted
          baseline.conf; unmasked = [account];      line 2: unmasked cannot have account
          baseline.conf; unmasked = [card-number];  line 2: unmasked cannot have card-number
          baseline.conf; patterns.account = x;      line 2: account is already a detector
          baseline.conf; rules = [{ name = no-traces, when = "false", action = deny }]; line 2: name is that of a rule of the baseline
          absent.conf;   rules = [];                absent.conf: no such file
          policy.conf;   rules = [];                line 1: extends leads through more than 8
          """)
  void aTeamCannotLoosenItsBaseline(String baseline, String line, String message) {
    assertThatThrownBy(() -> policy("extends = " + baseline + "\n" + line))
        .hasMessageContaining(message);
  }
}
