package dev.postern.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.cli.client.ConsoleClient;
import dev.postern.cli.options.RunnerOptions;
import dev.postern.client.GatewayClient;
import dev.postern.controller.Controller;
import dev.postern.controller.RunnerConfig;
import dev.postern.controller.context.ProcessContext;
import dev.postern.gateway.Gateway;
import dev.postern.gateway.GatewayConfig;
import dev.postern.proto.Decision;
import dev.postern.proto.admin.TokenKind;
import dev.postern.proto.admin.TokenRequest;
import dev.postern.proto.api.Job;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.Item;
import dev.postern.support.config.Section;
import dev.postern.support.pki.EnrolmentToken;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.awaitility.Awaitility;
import picocli.CommandLine;

/**
 * A real gateway and a real local runner in this process, on the folders gateway and runner of one
 * directory.
 */
public final class TestDeployment implements AutoCloseable {
  private final Wiretap wiretap = new Wiretap();
  private final Path data;
  private final Gateway gateway;
  private Controller controller;

  public TestDeployment(Path data) throws IOException {
    this.data = data;
    gateway =
        Gateway.start(
            GatewayConfig.from(
                Section.parse(
                    "test", "listen = \"127.0.0.1:0\", tunnelListen = \"127.0.0.1:0\"", data),
                data.resolve("gateway")),
            InstantSource.system(),
            wiretap);
  }

  /** {@code settings} is the rest of runner.conf. */
  public void startRunner(String settings, Optional<String> token, ProcessContext host)
      throws IOException {
    controller =
        Controller.start(
            RunnerConfig.from(
                Section.parse(
                    "test",
                    "driver = local, warm.size = 0, tunnel.transport = grpc, gateway = \"127.0.0.1:"
                        + gateway.tunnelPort()
                        + "\"\n"
                        + settings,
                    data),
                Optional.empty(),
                data.resolve("runner")),
            token.map(EnrolmentToken::parse),
            host);
  }

  public String token(TokenKind kind) {
    return gateway
        .tokens()
        .create("acme", TokenRequest.newBuilder().setKind(kind).build())
        .getSecret();
  }

  /** All that the gateway has received over gRPC. */
  public String heard() throws IOException {
    return wiretap.heard();
  }

  public GatewayClient client(String token) {
    return new GatewayClient(gateway.url().toString(), token);
  }

  public ConsoleClient console() throws IOException {
    return CommandLine.populateCommand(new RunnerOptions(), "--data=" + data.resolve("runner"))
        .console();
  }

  /** Approves all that is held, and returns each job once the gateway has all of it. */
  public List<Job> approveAll(GatewayClient client, Collection<String> jobs) throws IOException {
    try (ConsoleClient console = console()) {
      for (Item item : console.held(Optional.empty(), true).getItemsList()) {
        var request =
            DecideRequest.newBuilder()
                .setApprove(true)
                .setReason("all")
                .putDigests(item.getId(), item.getSha256());
        assertThat(console.decide(request.build()).getItemsList()).hasSize(1);
      }
    }
    return jobs.stream()
        .map(id ->
            Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(
                    () -> client.get(id),
                    job ->
                        job.getArtifactsList().stream()
                            .noneMatch(
                                artifact -> artifact.getDecision() == Decision.DECISION_HELD)))
        .toList();
  }

  @Override
  public void close() throws IOException {
    try (gateway) {
      if (controller != null) {
        controller.close();
      }
    }
  }
}
