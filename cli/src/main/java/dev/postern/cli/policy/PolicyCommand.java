package dev.postern.cli.policy;

import dev.postern.cli.context.ExitCode;
import dev.postern.cli.options.LedgerOptions;
import dev.postern.cli.options.Period;
import dev.postern.cli.report.Table;
import dev.postern.controller.policy.Evaluation;
import dev.postern.controller.policy.Policy;
import dev.postern.controller.policy.PolicyDecision;
import dev.postern.controller.policy.PolicyOrigin;
import dev.postern.controller.policy.PolicyWarnings;
import dev.postern.controller.policy.Rule;
import dev.postern.document.Times;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Tries a policy, and changes nothing. */
@Command(
    name = "policy",
    footer = {"  postern policy check policy.conf"},
    description =
        "Checks, tests, explains and replays a release policy. FILE may be a preset: strict, standard or open.")
public final class PolicyCommand {
  @Command(
      name = "check",
      description = "Reads a policy as a runner would, and says what is wrong with it.")
  int check(
      @Parameters(paramLabel = "FILE") String file,
      @Option(names = "--strict", description = "Exit with 1 if there are warnings.")
          boolean strict) {
    Policy policy = read(file);
    List<String> warnings = PolicyWarnings.of(policy);
    warnings.forEach(warning -> System.err.println("Warning: " + warning));
    System.out.println(
        file
            + " is valid: "
            + policy.findingsRule()
            + ", "
            + policy.rules().size()
            + (policy.rules().size() == 1 ? " rule" : " rules")
            + ", hash "
            + policy.hash());
    return strict && !warnings.isEmpty() ? ExitCode.UNMET : 0;
  }

  @Command(
      name = "test",
      description = "Runs a file of cases against a policy. Exits with 1 if one fails.")
  int test(
      @Parameters(index = "0", paramLabel = "FILE") String file,
      @Parameters(index = "1", paramLabel = "CASES") Path casesFile) {
    Policy policy = read(file);
    List<PolicyTestCases.Case> cases = PolicyTestCases.read(casesFile);
    Set<String> unreached =
        policy.rules().stream()
            .map(Rule::name)
            .collect(Collectors.toCollection(LinkedHashSet::new));
    int failed = 0;
    for (PolicyTestCases.Case each : cases) {
      PolicyDecision decision = policy.decide(each.input());
      unreached.remove(decision.ruleName());
      Optional<String> failure = each.failure(decision);
      System.out.println(
          failure.map(why -> "FAIL  " + each.name() + ": " + why).orElse("ok    " + each.name()));
      failed += failure.isPresent() ? 1 : 0;
    }
    System.out.println(
        (cases.size() - failed)
            + " passed, "
            + failed
            + " failed."
            + (unreached.isEmpty()
                ? ""
                : " No case reaches: " + String.join(", ", unreached) + "."));
    return failed == 0 ? 0 : ExitCode.UNMET;
  }

  @Command(name = "explain", description = "Says which rule would decide on an artifact, and why.")
  void explain(@Parameters(paramLabel = "FILE") String file, @Mixin PolicyInputOptions options) {
    Policy policy = read(file);
    Evaluation evaluation = new Evaluation(policy, options.input());
    PolicyDecision decision = evaluation.decision();
    Table table = new Table("RULE", "RESULT", "ACTION", "WHEN");
    for (Rule rule : policy.rules()) {
      table.add(
          rule.name() + (policy.ownRules().contains(rule) ? "" : " (baseline)"),
          evaluation.resultOf(rule).description(),
          rule.action().name().toLowerCase(Locale.ROOT),
          rule.when().toString());
    }
    table.print();
    System.out.println(
        "\nDecision: "
            + decision.describe()
            + "."
            + decision
                .rule()
                .filter(_ -> decision.action() == Rule.Action.HOLD)
                .map(rule ->
                    (rule.onRequest() ? " It is queued once someone asks for it." : "")
                        + (rule.quorum() > 1
                            ? " It needs " + rule.quorum() + " different people."
                            : "")
                        + " It waits "
                        + Times.format(rule.expires())
                        + " for "
                        + (rule.approvers().isEmpty()
                            ? "any approver"
                            : "an approver in " + String.join(" or ", rule.approvers()))
                        + ".")
                .orElse(""));
  }

  @Command(
      name = "replay",
      description = "Lists the decisions in a ledger that this policy would have made otherwise.")
  void replay(
      @Parameters(paramLabel = "FILE") String file,
      @Mixin Period period,
      @Mixin LedgerOptions ledger)
      throws IOException {
    Policy policy = read(file);
    Table table = new Table("ENTRY", "JOB", "WHAT", "WAS", "WOULD BE");
    List<Boolean> changes = new ArrayList<>();
    ledger.forEachEntry(
        period,
        (entry, _) ->
            Replay.of(entry, policy)
                .ifPresent(replay -> {
                  changes.add(replay.changed());
                  if (replay.changed()) {
                    table.add(
                        Long.toString(entry.getSequence()),
                        entry.getOf().getJob(),
                        entry.getKind() + " " + entry.getName(),
                        replay.was(),
                        replay.wouldBe());
                  }
                }));
    if (changes.contains(true)) {
      table.print();
    }
    System.out.println(
        Collections.frequency(changes, true)
            + " of "
            + changes.size()
            + " decisions would change.");
  }

  private static Policy read(String file) {
    return Policy.from(PolicyOrigin.of(file, Path.of(file)).read());
  }
}
