package dev.postern.cli.review;

import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import dev.postern.cli.source.PendingUploads;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Settings;
import dev.postern.proto.TestFile;
import dev.postern.proto.Tests;
import dev.postern.support.job.EnvFile;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.job.Secrets;
import dev.postern.support.job.TestRules;
import dev.postern.support.snapshot.Snapshot;
import dev.postern.support.snapshot.SnapshotWriter;
import dev.postern.support.storage.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the files that the command line names into a job. */
final class JobFiles {
  private JobFiles() {}

  static JobSpec.Builder read(
      Optional<Path> config, Optional<Path> requirements, Optional<Path> envFile) {
    Settings settings = config.map(ProjectFile::read).orElse(Settings.getDefaultInstance());
    Map<String, String> secrets = envFile.map(EnvFile::read).orElse(Map.of());
    List<String> tooShort =
        List.copyOf(
            Maps.filterValues(
                    secrets, value -> !value.isBlank() && Secrets.parts(List.of(value)).isEmpty())
                .keySet());
    if (!tooShort.isEmpty()) {
      System.err.println(
          "Not masked, being shorter than "
              + Secrets.MIN_LENGTH
              + " characters: "
              + String.join(", ", tooShort));
    }
    return JobSpec.newBuilder()
        .setSettings(
            requirements
                .map(file -> ProjectFile.overlay(settings, requirements(file)))
                .orElse(settings))
        .setIgnoreProjectFile(config.isPresent())
        .putAllSecrets(secrets);
  }

  static Tests tests(Path file) {
    String name = String.valueOf(file.getFileName()).replaceAll("^[.-]|[^\\w.-]", "_");
    if (!TestRules.isFileName(name)) {
      throw new InvalidInputException(
          file + ": --tests takes one JavaScript or TypeScript file, such as checks.spec.ts");
    }
    String text = TextFiles.read(file, TestRules.MAX_FILE_BYTES);
    return Tests.newBuilder().setFile(TestFile.newBuilder().setName(name).setText(text)).build();
  }

  private static Settings requirements(Path file) {
    Settings settings = ProjectFile.read(file);
    settings.toBuilder().clearRequirements().getAllFields().keySet().stream()
        .findFirst()
        .ifPresent(other -> {
          throw new InvalidInputException(
              file
                  + ": --requirements takes the key requirements alone, and this has "
                  + other.getJsonName()
                  + " too; use --config");
        });
    if (settings.getRequirementsCount() == 0) {
      throw new InvalidInputException(file + ": holds no requirements");
    }
    return settings;
  }

  /**
   * Packs the designs and uploads that lie beside the settings' file. Any other is looked for in
   * the source.
   */
  static Optional<String> packNamed(Settings settings, Path file, PendingUploads uploads)
      throws IOException, InterruptedException {
    List<String> beside =
        ProjectFile.filesOf(settings).stream()
            .filter(name -> Files.isRegularFile(file.resolveSibling(name)))
            .map(name -> Path.of(name).normalize().toString())
            .distinct()
            .toList();
    if (beside.isEmpty()) {
      return Optional.empty();
    }
    PendingUploads.Packer packer =
        zip -> {
          try (SnapshotWriter writer = new SnapshotWriter(zip)) {
            for (String name : beside) {
              writer.add(
                  name, Snapshot.Kind.PLAIN, MoreFiles.asByteSource(file.resolveSibling(name)));
            }
          }
        };
    return Optional.of(uploads.make("the files that " + file + " names", packer));
  }
}
