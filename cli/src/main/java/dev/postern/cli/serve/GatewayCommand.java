package dev.postern.cli.serve;

import com.google.common.net.HostAndPort;
import dev.postern.cli.context.Installation;
import dev.postern.cli.context.Interruption;
import dev.postern.gateway.Gateway;
import dev.postern.gateway.GatewayBackup;
import dev.postern.gateway.GatewayConfig;
import dev.postern.support.config.Section;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs and administers a gateway. */
@Command(
    name = "gateway",
    footer = {
      "  postern gateway serve --data gateway",
      "  postern gateway token create --data gateway --tenant acme --kind api"
    },
    description = "Runs the cloud gateway, and manages its tokens, runners and backups.",
    subcommands = {TokenCommand.class, GatewayRunnerCommand.class, GitHubCommand.class})
public final class GatewayCommand {
  /**
   * With no file named, the one in POSTERN_GATEWAY_CONFIG, which lets a command in the gateway's
   * pod find its database.
   */
  static GatewayConfig config(Optional<Path> file) {
    return GatewayConfig.from(
        file.or(() -> Installation.variable("POSTERN_GATEWAY_CONFIG").map(Path::of))
            .map(Section::read)
            .orElse(Section.empty()),
        Installation.state().resolve("gateway"));
  }

  @Command(
      name = "serve",
      description = "Serves the REST API, the gRPC API and the runners' tunnel.")
  void serve(
      @Option(names = "--config", paramLabel = "FILE", description = "A gateway.conf.")
          Optional<Path> file,
      @Option(
              names = "--data",
              paramLabel = "DIR",
              description = "Where the database, the CA and artifacts are kept.")
          Optional<Path> data,
      @Option(
              names = "--listen",
              paramLabel = "HOST:PORT",
              description =
                  "REST; 127.0.0.1:8080 if not given. It is HTTPS unless on loopback or behind a TLS proxy.")
          Optional<HostAndPort> listen,
      @Option(
              names = "--tunnel-listen",
              paramLabel = "HOST:PORT",
              description = "gRPC, for runners and callers; 127.0.0.1:8443 if not given.")
          Optional<HostAndPort> tunnel)
      throws IOException {
    GatewayConfig config = config(file).with(data, listen, tunnel);
    try (Interruption interruption = new Interruption();
        Gateway gateway = Gateway.start(config, InstantSource.system())) {
      LoggerFactory.getLogger(GatewayCommand.class)
          .info(
              "The gateway serves REST at {} and the tunnel at {}, from {}",
              gateway.url(),
              HostAndPort.fromParts(config.tunnelListen().getHost(), gateway.tunnelPort()),
              config.data());
      interruption.await();
    }
  }

  @Command(
      name = "backup",
      description =
          "Writes all of a gateway's data to one encrypted file. The gateway may be serving.")
  void backup(
      @Mixin BackupFiles.Target target,
      @Option(
              names = "--no-artifacts",
              description =
                  "Leave out artifacts and uploads, for a bucket that has backups of its own.")
          boolean noArtifacts,
      @Mixin DataOptions data)
      throws IOException {
    target.write(
        GatewayBackup.of(data.config(), System.getenv(), !noArtifacts, InstantSource.system()));
  }

  @Command(
      name = "restore",
      description =
          "Puts a backup into the storage that the settings name, which may be of another kind than it came from.")
  void restore(@Mixin BackupFiles.Source source, @Mixin DataOptions data) throws IOException {
    var backup = GatewayBackup.of(data.config(), System.getenv(), true, InstantSource.system());
    try (InputStream in = source.open()) {
      BackupFiles.print(
          backup.restore(in, source.replace),
          "Tokens and runners that were revoked after that time work again. Revoke them anew.");
    }
  }
}
