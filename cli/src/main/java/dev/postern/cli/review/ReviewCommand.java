package dev.postern.cli.review;

import static java.util.Objects.requireNonNullElse;

import dev.postern.cli.ExitCode;
import dev.postern.cli.Interruption;
import dev.postern.cli.client.GatewayClient;
import dev.postern.cli.client.GatewayOptions;
import dev.postern.cli.local.LocalGateway;
import dev.postern.cli.local.LocalRunner;
import dev.postern.cli.local.Scratch;
import dev.postern.cli.report.Output;
import dev.postern.cli.report.ProgressLines;
import dev.postern.controller.Controller;
import dev.postern.controller.policy.Policy;
import dev.postern.controller.policy.PolicyOrigin;
import dev.postern.controller.policy.Rule;
import dev.postern.gateway.jobs.Submissions;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Source;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.support.Ids;
import dev.postern.support.InvalidInputException;
import dev.postern.support.document.Times;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Submits one job, follows it, and reports. */
@Command(
    name = "review",
    description = "Starts an application from its source and checks its requirements in Chromium.",
    footerHeading = "%nExit codes:%n",
    footer = {
      "  0   passed",
      "  1   something blocking was not met",
      "  2   the checks were not reached, or something blocking stayed unverified",
      "  64  wrong usage, or an invalid file named on the command line",
      "%nExamples:",
      "  postern review . --out report",
      "  postern review https://git.corp.example/shop/web --ref fix-cart --base main"
    })
public final class ReviewCommand implements Callable<Integer> {
  @Parameters(paramLabel = "SOURCE", description = "A git URL or a directory.")
  private String source = "";

  @Option(
      names = "--ref",
      paramLabel = "REF",
      description =
          "The branch, tag or commit. By default, the repository's HEAD or the directory as it is.")
  private String ref = "";

  @Option(
      names = "--commit",
      paramLabel = "ID",
      description = "Review this commit in place of the ref's newest. It must be on the ref.")
  private String commit = "";

  @Option(
      names = "--base",
      paramLabel = "REF",
      description = "Take the requirements from this ref's postern.yaml.")
  private String base = "";

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Use this in place of the repository's postern.yaml.")
  private @Nullable Path config;

  @Option(
      names = "--requirements",
      paramLabel = "FILE",
      description = "Use this file's requirements in place of any others.")
  private @Nullable Path requirements;

  @Option(
      names = "--env-file",
      paramLabel = "FILE",
      description = "Variables for the application. Their values are secrets, and are masked.")
  private @Nullable Path envFile;

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "A release policy, or a preset: open (the default), standard or strict.")
  private @Nullable String policy;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      description =
          "Give up after this long, such as 5m. By default, the profile's lifetime (30m).")
  private @Nullable Duration timeout;

  @Mixin private final Output output = new Output();

  @Mixin private final GatewayOptions gateway = new GatewayOptions();

  @Option(
      names = "--pool",
      paramLabel = "NAME",
      description = "The gateway's pool of runners; \"default\" if not given.")
  private String pool = "";

  @Option(
      names = "--supersede",
      description = "Cancel the gateway's unfinished jobs for the same repository and ref.")
  private boolean supersede;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Optional<GatewayClient> remote = gateway.remote();
    if (remote.isPresent() && policy != null) {
      throw new InvalidInputException(
          "--policy is for a review on this machine; through a gateway, the runner's own policy decides");
    }
    if (remote.isEmpty() && !pool.isEmpty()) {
      throw new InvalidInputException("--pool needs --gateway");
    }
    JobSpec.Builder spec =
        JobFiles.read(
            Optional.ofNullable(config),
            Optional.ofNullable(requirements),
            Optional.ofNullable(envFile));
    if (timeout != null) {
      spec.setTimeout(Times.toProto(timeout));
    }
    Origin origin =
        Origin.of(source, GitSource.newBuilder().setRef(ref).setBase(base).setCommit(commit));
    try (Interruption interruption = new Interruption()) {
      if (remote.isPresent()) {
        return review(remote.get(), request(spec, origin, origin.forGateway(), pool), interruption);
      }
      String policyName = requireNonNullElse(policy, "open");
      PolicyOrigin releasePolicy = PolicyOrigin.of(policyName, Path.of(policyName));
      if (Policy.from(releasePolicy.read()).rules().stream()
          .anyMatch(rule -> rule.action() == Rule.Action.HOLD)) {
        System.err.println(
            "This review's runner ends with it, so what the policy holds can never be approved.");
      }
      try (Scratch scratch = Scratch.create()) {
        SubmitJobRequest request =
            request(spec, origin, origin.forThisMachine(scratch), "local-" + Ids.next());
        try (LocalGateway local = LocalGateway.start();
            Controller _ =
                LocalRunner.start(
                    local,
                    request.getPool(),
                    scratch,
                    releasePolicy,
                    Optional.ofNullable(timeout))) {
          return review(local.client(), request, interruption);
        }
      }
    }
  }

  private SubmitJobRequest request(
      JobSpec.Builder spec, Origin origin, GitSource git, String poolName) {
    SubmitJobRequest request =
        SubmitJobRequest.newBuilder()
            .setSpec(spec.setSource(Source.newBuilder().setGit(git)))
            .setPool(poolName)
            .setSupersede(supersede)
            .setTitle(origin.title())
            .setIdempotencyKey(Ids.secret())
            .build();
    Submissions.check(request)
        .ifPresent(violation -> {
          String name =
              switch (violation.path()) {
                case "source.git.url" -> "SOURCE";
                case "source.git.ref", "source.git.commit", "source.git.base", "timeout", "pool" ->
                    "--" + violation.path().replace("source.git.", "");
                default -> violation.path().replaceFirst("^secrets", "--env-file");
              };
          throw new InvalidInputException(name + " " + violation.message());
        });
    output.prepare();
    return request;
  }

  private int review(GatewayClient client, SubmitJobRequest request, Interruption interruption)
      throws IOException, InterruptedException {
    Job submitted = client.submit(request);
    interruption.then(() -> {
      System.err.println("Cancelling the job and cleaning up.");
      try {
        client.cancel(submitted.getId());
      } catch (IOException e) {
        System.err.println(
            "postern: job " + submitted.getId() + " could not be cancelled: " + e.getMessage());
      }
    });
    Job finished = ProgressLines.follow(client, submitted);
    output.show(client, finished);
    return ExitCode.of(finished.getOutcome());
  }
}
