package dev.postern.agent.suite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.agent.app.RunningApp;
import dev.postern.agent.browser.access.SeenSecrets;
import dev.postern.agent.checkout.Repository;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.masking.Redactor;
import dev.postern.agent.suite.SuiteReport.Result;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Finding;
import dev.postern.proto.Tests;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.TestRules;
import dev.postern.support.masking.ElementPreviews;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A project's own tests, from their run to their findings.
 *
 * @param covers the policy covers elements, which the suite's output and pictures may show
 */
public record Suite(
    SuiteRun suite,
    RunningApp application,
    Repository repository,
    Journal journal,
    Redactor redactor,
    SeenSecrets seen,
    boolean covers) {
  /** The codes of SIGINT, SIGKILL and SIGTERM, by which a global teardown may stop the server. */
  private static final Set<Integer> STOPPED = Set.of(130, 137, 143);

  /** {@code taken} are the ids of the job's other findings. */
  public List<Finding> run(Set<String> taken) throws JobFailure, IOException, InterruptedException {
    journal.note("Running the Playwright tests");
    SuiteRun.Ended ended = suite.run(SuiteFindings.MAX_ERROR + redactor.reach());
    SuiteReport report = ended.report();
    if (report.version().matches("\\d{1,3}\\.\\d{1,3}\\.\\d{1,3}")) {
      journal.note(
          "Playwright " + report.version() + " found " + report.tests().size() + " tests.");
    }
    report.headers().forEach(this::remember);
    report.passwords().forEach(seen::password);
    application
        .exitCode()
        .filter(code -> !STOPPED.contains(code))
        .ifPresent(report::applicationExited);
    var findings = new SuiteFindings(report, redactor, covers);
    List<String> log = keepOutput(ended.output());
    List<Finding> all = new ArrayList<>(ofTests(findings, taken));
    all.addAll(findings.ofSuite(taken, log));
    return all;
  }

  /** So that a cookie of the suite's is masked in its errors and in the application's log too. */
  private void remember(String header) {
    int colon = header.indexOf(": ");
    if (colon > 0) {
      seen.header(header.substring(0, colon), header.substring(colon + 2));
    }
  }

  private List<String> keepOutput(String output) throws IOException {
    return covers || output.isEmpty()
        ? List.of()
        : List.of(
            journal.keep(
                "tests.log",
                ArtifactKind.ARTIFACT_KIND_LOG,
                redactor.reshape(output, ElementPreviews::removeFrom).getBytes(UTF_8),
                Optional.empty()));
  }

  private List<Finding> ofTests(SuiteFindings findings, Set<String> taken)
      throws JobFailure, IOException, InterruptedException {
    var evidence = new SuiteEvidence(suite.side(), journal);
    String config = committed(findings.report().config());
    List<Finding> all = new ArrayList<>();
    String file = "";
    String source = "";
    for (TestNames.Name name : findings.names(taken)) {
      // A file's tests come together.
      if (!name.test().file().equals(file)) {
        file = name.test().file();
        source = committed(file);
      }
      Result result = findings.report().resultOf(all.size());
      Finding.Builder finding =
          findings
              .ofTest(name, result, name.isWrittenIn(source, config), taken.size() + all.size() + 1)
              .toBuilder();
      if (!covers) {
        SuiteEvidence.Kept kept = evidence.keep(name.id(), result.evidence());
        finding
            .addAllEvidence(kept.names())
            .setDetail((finding.getDetail() + "\n" + kept.note()).strip());
      }
      all.add(finding.build());
    }
    return all;
  }

  /** A file as its author wrote it, whatever the workspace holds by now. Empty if there is none. */
  private String committed(String path) throws JobFailure, IOException, InterruptedException {
    Tests tests = suite.settings().getTests();
    if (tests.hasFile()) {
      return path.equals(tests.getFile().getName()) ? tests.getFile().getText() : "";
    }
    return repository.text(path, TestRules.MAX_FILE_BYTES).orElse("");
  }
}
