package dev.postern.cli.serve;

import dev.postern.controller.sandbox.kubernetes.DataKeySecret;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Both charts run this in an init container. */
@Command(
    name = "data-key",
    hidden = true,
    description = "Puts a new key for data at rest in a Kubernetes Secret that has none.")
public final class DataKeyCommand implements Callable<Integer> {
  @Option(
      names = "--secret",
      paramLabel = "NAME",
      required = true,
      description = "The Secret, in this pod's namespace.")
  private String secret = "";

  @Option(
      names = "--data",
      paramLabel = "DIR",
      required = true,
      description = "The data directory that the key is for.")
  private Path data = Path.of("");

  @Override
  public Integer call() throws IOException {
    DataKeySecret.fill(secret, data);
    return 0;
  }
}
