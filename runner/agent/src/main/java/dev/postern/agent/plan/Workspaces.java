package dev.postern.agent.plan;

import static java.util.Objects.requireNonNull;

import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Reads each of a checkout's workspaces once. */
final class Workspaces {
  private final ProjectFiles files;
  private final Map<String, Workspace> byDirectory = new HashMap<>();

  Workspaces(ProjectFiles files) {
    this.files = files;
  }

  Workspace of(Manifest manifest) throws JobFailure, IOException {
    if (!byDirectory.containsKey(manifest.directory())) {
      Workspace workspace = Workspace.of(manifest, files);
      byDirectory.put(manifest.directory(), workspace);
      workspace.members().forEach(member -> byDirectory.put(member.directory(), workspace));
    }
    return requireNonNull(byDirectory.get(manifest.directory()));
  }

  /** For projects whose packages have been read. */
  boolean shareAnInstall(Project one, Project other) {
    return Objects.equals(byDirectory.get(one.directory()), byDirectory.get(other.directory()));
  }
}
