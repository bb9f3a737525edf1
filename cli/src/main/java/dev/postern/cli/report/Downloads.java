package dev.postern.cli.report;

import dev.postern.client.GatewayClient;
import dev.postern.proto.Artifact;
import dev.postern.proto.api.Job;
import dev.postern.support.job.Artifacts;
import dev.postern.support.page.ReportText;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Saves a job's released artifacts. */
public final class Downloads {
  private Downloads() {}

  public static void save(GatewayClient client, Job job, Path directory) throws IOException {
    Files.createDirectories(directory);
    for (Artifact artifact : ReportText.released(job)) {
      if (!Artifacts.isPlainName(artifact.getName())) {
        throw new IOException(
            "the gateway named an artifact in a way that is not a plain file name");
      }
      try (OutputStream out = Files.newOutputStream(directory.resolve(artifact.getName()))) {
        client.download(job.getId(), artifact, out);
      }
    }
  }
}
