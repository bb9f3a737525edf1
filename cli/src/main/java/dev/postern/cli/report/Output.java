package dev.postern.cli.report;

import dev.postern.cli.Installation;
import dev.postern.cli.client.GatewayClient;
import dev.postern.proto.Artifact;
import dev.postern.proto.api.Job;
import dev.postern.support.Causes;
import dev.postern.support.InvalidInputException;
import dev.postern.support.document.Document;
import dev.postern.support.document.Json;
import dev.postern.support.job.Artifacts;
import dev.postern.support.page.Report;
import dev.postern.support.page.Words;
import dev.postern.support.storage.TextFiles;
import java.io.Console;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where and how a job is shown. All of it comes from what the gateway holds. */
public final class Output {
  private static final int TAIL_BYTES = 16 * 1024;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Write result.json, report.html and artifacts/ here.")
  private @Nullable Path directory;

  @Option(
      names = "--json",
      description = "Print the result as JSON, and nothing else, on standard output.")
  private boolean json;

  /** Finds a bad --out before the job is run, not after. */
  public void prepare() {
    try {
      if (directory != null && !Files.isWritable(Files.createDirectories(directory))) {
        throw new AccessDeniedException(directory.toString(), null, "permission denied");
      }
    } catch (FileAlreadyExistsException _) {
      throw new InvalidInputException("--out " + directory + " is a file, not a directory");
    } catch (IOException e) {
      throw new InvalidInputException("--out cannot be written: " + Causes.of(e));
    }
  }

  public void show(GatewayClient client, Job job) throws IOException {
    // The files come first, so that a script that reads the verdict finds them there.
    try {
      if (directory != null) {
        write(client, job, directory);
      }
    } finally {
      boolean colour =
          Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent()
              && Installation.variable("NO_COLOR").isEmpty();
      System.out.print(
          json ? Json.pretty(job) : "\n" + Summary.of(job, failedLog(client, job), colour));
    }
    if (directory != null) {
      (json ? System.err : System.out)
          .println("Report: " + directory.toAbsolutePath().normalize().resolve("report.html"));
    }
  }

  private static void write(GatewayClient client, Job job, Path directory) throws IOException {
    Path result = directory.resolve("result.json");
    Path artifacts = directory.resolve("artifacts");
    for (String name : earlierArtifacts(result)) {
      Files.deleteIfExists(artifacts.resolve(name));
    }
    Files.writeString(result, Json.pretty(job));
    Downloads.save(client, job, artifacts);
    try (Writer page = Files.newBufferedWriter(directory.resolve("report.html"))) {
      new Report(
              job,
              Words.released(job),
              artifact -> Files.newInputStream(artifacts.resolve(artifact.getName())),
              false)
          .writeTo(page);
    }
  }

  /**
   * An earlier run's files would pass for this one's. Anything else there is the user's, and stays.
   */
  private static List<String> earlierArtifacts(Path result) {
    try {
      Job earlier =
          Document.json(result.toString(), TextFiles.read(result, 32 << 20))
              .readKnownInto(Job.newBuilder())
              .build();
      return earlier.getArtifactsList().stream()
          .map(Artifact::getName)
          .filter(Artifacts::isPlainName)
          .toList();
    } catch (InvalidInputException _) {
      return List.of();
    }
  }

  private static String failedLog(GatewayClient client, Job job) throws IOException {
    Tail tail = new Tail(TAIL_BYTES);
    for (Artifact artifact : Words.released(job)) {
      if (artifact.getName().equals(Words.failedLog(job))) {
        client.download(job.getId(), artifact, tail);
      }
    }
    return tail.text();
  }
}
