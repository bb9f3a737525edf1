package dev.postern.cli.policy;

import dev.postern.controller.policy.PolicyInput;
import dev.postern.proto.console.JobFacts;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** An artifact and its job, as flags describe them. */
final class PolicyInputOptions {
  @Option(
      names = "--kind",
      paramLabel = "KIND",
      required = true,
      description = "Such as log, screenshot, file or patch.")
  private String kind = "";

  @Option(names = "--name", paramLabel = "NAME", description = "The artifact's file name.")
  private String name = "";

  @Option(names = "--size", paramLabel = "BYTES", description = "Its size.")
  private long size;

  @Option(
      names = "--detected",
      paramLabel = "NAME",
      split = ",",
      description = "What detectors found in it.")
  private final List<String> detected = new ArrayList<>();

  @Option(names = "--repository", paramLabel = "URL", description = "The job's repository.")
  private String repository = "";

  @Option(names = "--ref", paramLabel = "REF", description = "The job's ref.")
  private String ref = "";

  @Option(names = "--profile", paramLabel = "NAME", description = "The job's profile.")
  private String profile = "";

  @Option(
      names = "--destination",
      paramLabel = "NAME",
      description = "gateway (the default), model or git.")
  private String destination = PolicyInput.GATEWAY;

  @Option(
      names = "--job-kind",
      paramLabel = "KIND",
      description = "review (the default), session or fix.")
  private String jobKind = PolicyInput.REVIEW;

  PolicyInput input() {
    String known = PolicyTestCases.oneOf("kind", kind, PolicyInput.KINDS);
    return new PolicyInput(
        known,
        name,
        size,
        PolicyInput.mediaTypeOf(known),
        detected,
        JobFacts.newBuilder()
            .setRepository(PolicyTestCases.repository(repository))
            .setRef(ref)
            .setProfile(profile)
            .build(),
        PolicyTestCases.oneOf("job kind", jobKind, PolicyInput.JOB_KINDS),
        PolicyTestCases.oneOf("destination", destination, PolicyInput.DESTINATIONS));
  }
}
