package dev.postern.cli.doctor;

import dev.postern.cli.client.ConsoleClient;
import dev.postern.cli.context.ExitCode;
import dev.postern.cli.context.Interruption;
import dev.postern.cli.local.IsolationOption;
import dev.postern.cli.local.LocalGateway;
import dev.postern.cli.local.LocalRunner;
import dev.postern.cli.local.WorkDirectory;
import dev.postern.cli.options.RunnerOptions;
import dev.postern.controller.Controller;
import dev.postern.controller.policy.PolicyOrigin;
import dev.postern.controller.sandbox.kubernetes.ConsoleForward;
import dev.postern.controller.sandbox.local.IsolationUnavailable;
import dev.postern.document.Json;
import dev.postern.document.Labels;
import dev.postern.proto.Check;
import dev.postern.proto.CheckResult;
import dev.postern.proto.console.DoctorRequest;
import dev.postern.support.ErrorText;
import dev.postern.support.Ids;
import dev.postern.support.Plurals;
import dev.postern.support.Programs;
import dev.postern.support.job.Checks;
import dev.postern.support.page.Pages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints a runner's checks as they end. */
@Command(
    name = "doctor",
    description =
        "Checks a runner from inside real sandboxes, and says what to change. With no runner named, it checks this machine.",
    footerHeading = "%nExit codes:%n",
    footer = {
      "  0  no check failed",
      "  1  a check failed",
      "  2  the checks did not finish",
      "%nExample:",
      "  postern doctor --namespace postern"
    })
public final class DoctorCommand implements Callable<Integer> {
  @Mixin private final RunnerOptions runner = new RunnerOptions();
  @Mixin private final IsolationOption isolation = new IsolationOption();

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      description = "Check only this profile. It may be repeated.")
  private List<String> profiles = new ArrayList<>();

  @Option(
      names = "--repository",
      paramLabel = "URL",
      description =
          "Try the git credentials on this repository. It may be repeated, for other profiles.")
  private List<String> repositories = new ArrayList<>();

  @Option(names = "--json", description = "Print each check as a line of JSON.")
  private boolean json;

  private int failed;
  private final List<String> untried = new ArrayList<>();
  private String profile = "";

  @Override
  public Integer call() throws IOException, InterruptedException {
    DoctorRequest request =
        DoctorRequest.newBuilder()
            .addAllProfiles(profiles)
            .addAllRepositories(repositories)
            .build();
    if (runner.isGiven()) {
      try (ConsoleClient console = runner.console()) {
        console.doctor(request, this::show);
      } catch (ConsoleForward.NotRunning e) {
        show(
            Checks.failed(
                "controller",
                ErrorText.of(e),
                "Correct what it says, in the Helm values or the cluster. The controller then starts again by itself."));
      }
    } else {
      for (String program : List.of("git", "node", "npm")) {
        show(
            Programs.find(program, System.getenv())
                .map(path -> Checks.ok(program, path.toString()))
                .orElse(
                    program.equals("git")
                        ? Checks.failed(program, "It is not on PATH.", "Install git.")
                        : Checks.skipped(
                            program,
                            "It is not on PATH.",
                            "Install Node.js to review Node.js projects.")));
      }
      PolicyOrigin policy = PolicyOrigin.of("open", Path.of("open"));
      var local = new LocalRunner(policy, Optional.empty(), 1, false, Optional.empty(), isolation);
      try (Interruption _ = new Interruption();
          WorkDirectory workDirectory = WorkDirectory.create();
          LocalGateway gateway = LocalGateway.start();
          Controller controller = local.start(gateway, "local-" + Ids.next(), workDirectory)) {
        controller.doctor().run(request, this::show);
      } catch (IsolationUnavailable e) {
        show(e.asCheck());
      }
    }
    if (!json) {
      System.out.println(
          "\n"
              + (failed == 0 ? "No check" : Plurals.of(failed, "check"))
              + " failed"
              + (untried.isEmpty() ? "." : ", and " + untried.size() + " could not be tried:"));
      untried.forEach(System.out::println);
    }
    return failed == 0 ? ExitCode.PASSED : ExitCode.UNMET;
  }

  private void show(Check check) {
    failed += check.getResult() == CheckResult.CHECK_RESULT_FAILED ? 1 : 0;
    if (json) {
      System.out.println(Json.compact(check));
      return;
    }
    if (check.getResult() == CheckResult.CHECK_RESULT_SKIPPED) {
      untried.add(
          Pages.plain(
              "  "
                  + check.getName()
                  + (check.getProfile().isEmpty() ? "" : " of the profile " + check.getProfile())
                  + ": "
                  + (check.getRemedy().isEmpty() ? check.getDetail() : check.getRemedy())));
    }
    if (!check.getProfile().equals(profile)) {
      profile = check.getProfile();
      System.out.println("\nProfile " + Pages.plain(profile));
    }
    String result =
        Labels.of(check.getResult()).replace("failed", "FAILED").replace("skipped", "SKIPPED");
    System.out.println(
        Pages.plain(
            "%-8s %-20s %s"
                .formatted(result, check.getName(), check.getDetail().replace('\n', ' '))));
    if (!check.getRemedy().isEmpty()) {
      System.out.println(" ".repeat(30) + "-> " + Pages.plain(check.getRemedy()));
    }
  }
}
