package dev.postern.cli.serve;

import dev.postern.gateway.GatewayData;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a gateway's state is, for commands that change it whether or not it is serving. */
final class DataOptions {
  @Option(names = "--data", paramLabel = "DIR", description = "The gateway's data directory.")
  private @Nullable Path directory;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The gateway.conf, if it names a database.")
  private @Nullable Path file;

  GatewayData open() throws IOException {
    return GatewayData.open(
        GatewayCommand.config(Optional.ofNullable(file))
            .with(Optional.ofNullable(directory), Optional.empty(), Optional.empty()),
        InstantSource.system());
  }
}
