package dev.postern.cli.serve;

import dev.postern.document.InvalidInputException;
import dev.postern.gateway.GatewayConfig;
import dev.postern.gateway.GatewayData;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a gateway's state is, for commands that change it whether or not it is serving. */
final class DataOptions {
  @Option(names = "--data", paramLabel = "DIR", description = "The gateway's data directory.")
  private @Nullable Path directory;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The gateway.conf, if it names a database or a secretKey.")
  private @Nullable Path file;

  GatewayConfig config() {
    return GatewayCommand.config(Optional.ofNullable(file))
        .with(Optional.ofNullable(directory), Optional.empty(), Optional.empty());
  }

  GatewayData open() throws IOException {
    GatewayConfig config = config();
    if (!GatewayData.isUsed(config)) {
      System.err.println("Starting a new gateway's data in " + config.data());
    }
    return GatewayData.open(config, InstantSource.system());
  }

  /**
   * For a command that only makes sense of a gateway that exists, so that a mistyped directory does
   * not look empty.
   */
  void change(Consumer<GatewayData> work) throws IOException {
    GatewayData.requireUsed(config());
    try (GatewayData data = open()) {
      work.accept(data);
    } catch (StatusRuntimeException e) {
      throw new InvalidInputException(String.valueOf(e.getStatus().getDescription()));
    }
  }
}
