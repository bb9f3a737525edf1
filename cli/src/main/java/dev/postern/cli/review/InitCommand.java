package dev.postern.cli.review;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.cli.context.ExitCode;
import dev.postern.cli.context.Installation;
import dev.postern.cli.source.WorkingTree;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Schemas;
import dev.postern.proto.Settings;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.page.Pages;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Writes a postern.yaml with the settings that a review would detect. */
@Command(
    name = "init",
    footer = {"  postern init", "  postern init --schema > postern.schema.json"},
    description =
        "Writes a postern.yaml with what is detected in a project. Nothing of the project is run.")
public final class InitCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "DIR",
      arity = "0..1",
      description = "The project; this directory if not given.")
  private Path directory = Path.of(".");

  @Option(names = "--print", description = "Print it, and write nothing.")
  private boolean print;

  @Option(names = "--schema", description = "Print the JSON Schema of postern.yaml, for an editor.")
  private boolean schema;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (schema) {
      System.out.print(Schemas.forEditors(ProjectFile.NAME, Settings.getDescriptor()));
      return ExitCode.PASSED;
    }
    if (!Files.isDirectory(directory)) {
      throw new InvalidInputException(directory + ": no such directory");
    }
    for (Path file : Directories.list(directory)) {
      if (!print && ProjectFile.isNamed(String.valueOf(file.getFileName()))) {
        throw new InvalidInputException(
            file.normalize() + " exists already; --print shows what is detected");
      }
    }
    Path root = directory.toAbsolutePath().normalize();
    // A review does not get what git ignores, such as a .env with the developer's secrets.
    String reviewed =
        new WorkingTree(root)
            .files().stream()
                .map(file -> root.relativize(file).toString())
                .collect(Collectors.joining("\0"));
    // The agent is asked, so that this is what a review would find.
    Process agent =
        new ProcessBuilder(Installation.agent().toString(), "detect", root.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (OutputStream input = agent.getOutputStream()) {
      input.write(reviewed.getBytes(UTF_8));
    }
    String text = new String(agent.getInputStream().readAllBytes(), UTF_8);
    if (agent.waitFor() != 0) {
      throw new IOException(text);
    }
    System.out.print(Pages.plain(text));
    if (!print) {
      Path file =
          Files.writeString(
              directory.resolve(ProjectFile.NAME), text, StandardOpenOption.CREATE_NEW);
      System.err.println(
          Pages.plain(
              "Wrote "
                  + file.normalize()
                  + ". Add your requirements, then run: postern review "
                  + directory));
    }
    return ExitCode.PASSED;
  }
}
