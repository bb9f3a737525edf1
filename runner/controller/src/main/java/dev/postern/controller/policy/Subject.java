package dev.postern.controller.policy;

import java.util.List;

/** What a rule is asked about. */
public record Subject(Item artifact, JobFacts job, String destination) {
  public record Item(
      String kind, String name, long size, String mediaType, List<String> detected) {}

  public record JobFacts(String repository, String ref, String kind, String profile) {}
}
