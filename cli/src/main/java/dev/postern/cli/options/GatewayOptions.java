package dev.postern.cli.options;

import dev.postern.cli.client.ActionsTokens;
import dev.postern.cli.client.SavedSignIns;
import dev.postern.cli.client.Servers;
import dev.postern.cli.context.Installation;
import dev.postern.cli.local.LocalGateway;
import dev.postern.client.GatewayClient;
import dev.postern.client.RestClient;
import dev.postern.document.InvalidInputException;
import dev.postern.support.pki.Pem;
import dev.postern.support.pki.Tls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which gateway a command talks to. */
public final class GatewayOptions {
  @Option(
      names = "--gateway",
      paramLabel = "URL",
      description =
          "A gateway's REST address. POSTERN_TOKEN or postern login says who you are. Without it, this machine is used.")
  private @Nullable String url;

  @Option(
      names = "--gateway-ca",
      paramLabel = "FILE",
      description = "The CA certificate of a gateway that no public CA vouches for.")
  private @Nullable Path authority;

  /** Empty when the command is to use this machine. */
  public Optional<GatewayClient> remote() {
    if (url == null) {
      return Optional.empty();
    }
    Servers.requireUrl("--gateway", url, "https://gateway.example.com");

    Optional<SSLContext> trust = Optional.ofNullable(authority).map(GatewayOptions::trusting);
    return Optional.of(Servers.gateway(url, credentials(url), trust));
  }

  private static RestClient.Credentials credentials(String url) {
    return Servers.tokenIn("POSTERN_TOKEN")
        .<RestClient.Credentials>map(token -> () -> token)
        .or(() -> ActionsTokens.forAudience(url.replaceFirst("/+$", "")))
        // Read for each call, so that signing in again keeps a long command going.
        .or(() ->
            SavedSignIns.tokenFor(url).map(first -> () -> SavedSignIns.tokenFor(url).orElse(first)))
        .orElseThrow(() ->
            new InvalidInputException(
                Installation.variable("GITHUB_ACTIONS").isPresent()
                    ? "give the workflow the permission id-token: write, which a fork's pull request does not get, or set POSTERN_TOKEN"
                    : "sign in with postern login, or set POSTERN_TOKEN to an API token from: postern gateway token create --kind api"));
  }

  public boolean isGiven() {
    return url != null;
  }

  public GatewayClient required() {
    return remote().orElseThrow(() -> new InvalidInputException("this command needs --gateway"));
  }

  /** Something to do with a gateway, which gives an exit code. */
  public interface Work {
    int with(GatewayClient client) throws IOException, InterruptedException;
  }

  /** Without --gateway, starts the local gateway, which keeps this machine's history. */
  public int using(Work work) throws IOException, InterruptedException {
    return using(remote(), work);
  }

  static int using(Optional<GatewayClient> remote, Work work)
      throws IOException, InterruptedException {
    if (remote.isPresent()) {
      return work.with(remote.get());
    }
    try (LocalGateway local = LocalGateway.start()) {
      return work.with(local.client());
    }
  }

  /** A method of its own, since merely naming Pem has Java check a signed library: 0.1 s. */
  private static SSLContext trusting(Path authority) {
    return Tls.httpsClient(Pem.certificates(authority));
  }
}
