package dev.postern.cli.serve;

import static java.util.Objects.requireNonNull;

import dev.postern.cli.context.Installation;
import dev.postern.document.InvalidInputException;
import dev.postern.support.backup.BackupSource;
import dev.postern.support.backup.Restore;
import java.io.BufferedInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that the gateway's and the runner's backup and restore commands share. */
final class BackupFiles {
  private static final Path STANDARD = Path.of("-");

  private BackupFiles() {}

  static final class Target {
    @Option(
        names = "--out",
        paramLabel = "FILE",
        required = true,
        description = "A new file for the backup, or - for standard output.")
    private Path file = STANDARD;

    void write(BackupSource source) throws IOException {
      if (file.equals(STANDARD)) {
        if (Installation.isTerminal()) {
          throw new InvalidInputException(
              "a backup is not text; send it to a file, and give kubectl exec no -t");
        }
        // System.out would hide a failed write.
        System.err.println(
            "The backup holds " + source.writeTo(new FileOutputStream(FileDescriptor.out)) + ".");
      } else if (Files.exists(file)) {
        throw new InvalidInputException(file + " exists already; give another name");
      } else if (!Files.isDirectory(requireNonNull(file.toAbsolutePath().getParent()))) {
        throw new InvalidInputException(file + " is in a directory that does not exist");
      } else {
        System.err.println("The backup " + file + " holds " + source.writeTo(file) + ".");
      }
    }
  }

  static final class Source {
    @Parameters(paramLabel = "FILE", description = "A backup, or - for standard input.")
    private Path file = STANDARD;

    @Option(
        names = "--replace",
        description =
            "Restore although the data directory is not empty. What it has is moved to a folder inside it.")
    boolean replace;

    InputStream open() {
      if (Files.isDirectory(file)) {
        throw new InvalidInputException(file + " is a directory; name one backup in it");
      }
      try {
        return new BufferedInputStream(
            file.equals(STANDARD) ? System.in : Files.newInputStream(file));
      } catch (IOException e) {
        throw InvalidInputException.unreadable(file, e);
      }
    }
  }

  static void print(Restore.Report report, String advice) {
    System.out.println(
        "Restored " + report.contents() + ". The backup was made at " + report.madeAt() + ".");
    if (report.missing() > 0) {
      System.out.println(
          "Artifacts that the backup left out, or that were gone or damaged when it was made: "
              + report.missing()
              + ". They cannot be read or sent.");
    }
    report
        .replaced()
        .ifPresent(old ->
            System.out.println(
                "What the directory had is in " + old + ". Delete that once all is well."));
    System.out.println(advice);
  }
}
