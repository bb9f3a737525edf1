package dev.postern.cli.options;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.postern.cli.client.ConsoleClient;
import dev.postern.cli.client.SavedSignIns;
import dev.postern.cli.client.Servers;
import dev.postern.cli.context.Installation;
import dev.postern.controller.context.RunnerFiles;
import dev.postern.controller.sandbox.kubernetes.ConsoleForward;
import dev.postern.document.InvalidInputException;
import dev.postern.support.pki.Pem;
import dev.postern.support.pki.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which runner a command talks to. */
public final class RunnerOptions {
  private static final String TOKEN = "POSTERN_CONSOLE_TOKEN";

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "The runner in this Kubernetes namespace, as the user of your kubeconfig.")
  private @Nullable String namespace;

  @Option(
      names = "--release",
      paramLabel = "NAME",
      description = "Its Helm release, where the namespace has several.")
  private String release = "";

  @Option(
      names = "--console",
      paramLabel = "URL",
      description =
          "The runner whose console is here. " + TOKEN + " or postern login says who you are.")
  private @Nullable String url;

  @Option(
      names = "--console-ca",
      paramLabel = "FILE",
      description = "The CA certificate of a console that no public CA vouches for.")
  private Optional<Path> authority = Optional.empty();

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description =
          "The runner with this data directory. This is the default, with the directory of runner serve.")
  private @Nullable Path data;

  public boolean isGiven() {
    return namespace != null || url != null || data != null || !release.isEmpty();
  }

  /** Empty for a runner that is not on this machine. */
  public Optional<RunnerFiles> local() {
    if (Stream.of(namespace, url, data).filter(Objects::nonNull).count() > 1) {
      throw new InvalidInputException("give only one of --namespace, --console and --data");
    }
    if (namespace == null && !release.isEmpty()) {
      throw new InvalidInputException("--release needs --namespace");
    }
    if (namespace != null || url != null) {
      return Optional.empty();
    }
    RunnerFiles files =
        new RunnerFiles(requireNonNullElse(data, Installation.runnerData()), System.getenv());
    files.requireUsed();
    return Optional.of(files);
  }

  public ConsoleClient console() throws IOException {
    Optional<String> token = Servers.tokenIn(TOKEN);
    Optional<RunnerFiles> local = local();
    if (local.isPresent()) {
      if (!Files.exists(local.get().consoleUrl())) {
        throw new IOException("the runner of " + local.get().directory() + " is not running");
      }
      return new ConsoleClient(
          Files.readString(local.get().consoleUrl()),
          token.isPresent() ? token.get() : Files.readString(local.get().ownerToken()),
          Optional.empty(),
          () -> {});
    }
    if (url != null) {
      Servers.requireUrl("--console", url, "http://localhost:8081");
      String address = url;
      return new ConsoleClient(
          address,
          token
              .or(() -> SavedSignIns.tokenFor(address))
              .orElseThrow(() ->
                  new InvalidInputException(
                      "sign in with postern login, or set " + TOKEN + " to your Kubernetes token")),
          authority.map(Pem::certificates).map(Tls::httpsClient),
          () -> {});
    }
    ConsoleForward forward = ConsoleForward.open(requireNonNull(namespace), release);
    try {
      return new ConsoleClient(
          forward.url(),
          token.isPresent() ? token.get() : forward.token(),
          Optional.empty(),
          forward);
    } catch (IOException e) {
      forward.close();
      throw e;
    }
  }
}
