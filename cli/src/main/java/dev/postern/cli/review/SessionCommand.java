package dev.postern.cli.review;

import dev.postern.cli.context.ExitCode;
import dev.postern.cli.context.Installation;
import dev.postern.cli.context.Interruption;
import dev.postern.cli.options.GatewayOptions;
import dev.postern.cli.options.JobBackend;
import dev.postern.cli.options.JobBackendOptions;
import dev.postern.cli.options.SigningOption;
import dev.postern.cli.report.Output;
import dev.postern.cli.report.ProgressLines;
import dev.postern.document.Document;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Json;
import dev.postern.document.Times;
import dev.postern.document.Violation;
import dev.postern.proto.Action;
import dev.postern.proto.Decision;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Opening;
import dev.postern.proto.Outcome;
import dev.postern.proto.Reply;
import dev.postern.proto.Session;
import dev.postern.proto.Verdict;
import dev.postern.proto.api.Job;
import dev.postern.support.Ids;
import dev.postern.support.job.ActionRules;
import dev.postern.support.page.Pages;
import dev.postern.support.page.ReportText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Sessions, for a terminal or a script. */
@Command(
    name = "session",
    description = "Keeps an application running in a sandbox, and takes steps in it one at a time.",
    footer = {
      "%nExamples:",
      "  id=$(postern session open https://git.corp.example/shop/web --gateway URL)",
      "  postern session step $id snapshot --gateway URL",
      "  postern session step $id 'click: { ref: e7 }' --gateway URL",
      "  postern session close $id --gateway URL"
    })
public final class SessionCommand {
  private static final Duration LOCAL_IDLE = Duration.ofMinutes(30);

  @Command(
      name = "open",
      description =
          "Opens a session and prints its id. Without --gateway this command is the runner, and goes on until the session ends.")
  int open(
      @Parameters(paramLabel = "SOURCE", description = ReviewCommand.SOURCES) String source,
      @Option(
              names = "--idle",
              paramLabel = "DURATION",
              description =
                  "End it after this long with no step. By default, the profile's limit (30m).")
          Optional<Duration> idle,
      @Option(
              names = "--even-if-broken",
              description = "Open it even if the application does not start.")
          boolean evenIfBroken,
      @Mixin JobOptions job,
      @Mixin JobBackendOptions backends)
      throws IOException, InterruptedException {
    Session.Builder session = Session.newBuilder().setEvenIfBroken(evenIfBroken);
    idle.or(() -> Optional.of(LOCAL_IDLE).filter(_ -> !backends.isRemote()))
        .map(Times::toProto)
        .ifPresent(session::setIdle);
    try (Interruption interruption = JobBackend.interruption();
        JobBackend backend = backends.backend(2, job.timeout())) {
      JobSpec spec = job.spec().toBuilder().setSession(session).build();
      Job submitted = job.submit(spec, source, backend, interruption);
      Job opened =
          ProgressLines.followUntil(backend.client(), submitted, now -> now.getOpenedValue() != 0);
      if (opened.hasFinishedAt()) {
        System.err.print(Output.summary(backend.client(), opened));
        return ExitCode.NO_VERDICT;
      }
      if (opened.getOpened() == Opening.OPENING_BROKEN) {
        System.err.println("The application did not start. The step log says why.");
      }
      System.out.println(opened.getId());
      if (!backend.isThisMachine()) {
        return ExitCode.PASSED;
      }
      System.err.println(
          "Take steps from another terminal: postern session step " + opened.getId() + " snapshot");
      Job ended = backend.client().awaitEnd(opened.getId());
      System.err.print(Output.summary(backend.client(), ended));
      return ended.getOutcome() == Outcome.OUTCOME_CLOSED
          ? ExitCode.PASSED
          : ExitCode.of(ended.getOutcome());
    }
  }

  @Command(
      name = "step",
      description =
          "Takes a step, and prints its answer. Exits with 0 if it held, 1 if not, and 2 if it could not be tried.")
  int step(
      @Parameters(paramLabel = "ID", description = "The session.") String session,
      @Parameters(
              paramLabel = "STEP",
              description =
                  "In YAML or JSON: a step as in postern.yaml, or snapshot, console, network, log, reset, list, search, read, edit, restart, diff, validate or run.")
          String step,
      @Option(
              names = "--id",
              paramLabel = "NAME",
              description = "A name for the step. One that is repeated is not taken again.")
          Optional<String> id,
      @Option(
              names = "--out",
              paramLabel = "FILE",
              description = "Save the answer here. A screenshot needs this, or --json.")
          Optional<Path> file,
      @Option(names = "--json", description = "Print the reply as JSON.") boolean json,
      @Mixin GatewayOptions gateway,
      @Mixin SigningOption signing)
      throws IOException, InterruptedException {
    Action action = Document.yaml("STEP", step).readInto(Action.newBuilder()).build();
    ActionRules.check(action).ifPresent(Violation::reject);
    if (action.getStep().hasScreenshot() && file.isEmpty() && !json) {
      throw new InvalidInputException("give --out FILE for the screenshot");
    }
    if (id.filter(name -> !ActionRules.isStepId(name)).isPresent()) {
      throw new InvalidInputException(
          "--id may have up to 64 letters, digits, dots, dashes and underscores");
    }
    return signing.using(
        gateway,
        client -> {
          Reply reply = client.step(session, id.orElseGet(Ids::next), action);
          boolean released = reply.getDecision() == Decision.DECISION_RELEASED;
          if (file.isPresent() && released) {
            Files.write(file.get(), reply.getImage().concat(reply.getTextBytes()).toByteArray());
          }
          if (json) {
            System.out.print(Json.pretty(reply));
          } else if (!released) {
            System.err.println(ReportText.withheld(reply));
          } else if (file.isEmpty() && !reply.getText().isEmpty()) {
            // A file or a diff must get through a pipe unchanged, and a terminal must be sent no
            // escapes.
            System.out.print(
                (Installation.isTerminal() ? Pages.plain(reply.getText()) : reply.getText())
                    + (reply.getText().endsWith("\n") ? "" : "\n"));
          }
          return reply.getVerdict() == Verdict.VERDICT_MET
              ? ExitCode.PASSED
              : reply.getVerdict() == Verdict.VERDICT_UNMET ? ExitCode.UNMET : ExitCode.NO_VERDICT;
        });
  }

  @Command(name = "close", description = "Ends a session, and waits until its sandbox is gone.")
  int close(
      @Parameters(paramLabel = "ID", description = "The session.") String session,
      @Mixin Output output,
      @Mixin GatewayOptions gateway)
      throws IOException, InterruptedException {
    output.prepare();
    return gateway.using(client -> {
      output.show(client, client.close(session));
      return ExitCode.PASSED;
    });
  }
}
