package dev.postern.cli;

import dev.postern.cli.client.BrowserSignIn;
import dev.postern.cli.client.Servers;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.SignInResponse;
import dev.postern.support.page.Pages;
import dev.postern.support.pki.Pem;
import dev.postern.support.pki.Tls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Signs in through a browser. */
@Command(
    name = "login",
    description =
        "Signs in at a gateway or a runner's console with your company account, for the commands that follow.",
    footer = {
      "  postern login --gateway https://gateway.example.com",
      "  postern login --console https://postern.corp.example"
    })
public final class LoginCommand implements Callable<Integer> {
  @Option(names = "--gateway", paramLabel = "URL", description = "A gateway's REST address.")
  private Optional<String> gateway = Optional.empty();

  @Option(names = "--console", paramLabel = "URL", description = "A runner's console.")
  private Optional<String> console = Optional.empty();

  @Option(
      names = {"--gateway-ca", "--console-ca"},
      paramLabel = "FILE",
      description = "Its CA certificate, if no public CA vouches for it.")
  private Optional<Path> authority = Optional.empty();

  @Option(
      names = "--port",
      paramLabel = "N",
      description =
          "Wait for the browser on this loopback port, such as one that ssh forwards. Any free one if not given.")
  private int port;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (gateway.isPresent() == console.isPresent()) {
      throw new InvalidInputException("give either --gateway or --console");
    }
    if (port != 0 && (port < 1024 || port > 65_535)) {
      throw new InvalidInputException("--port must be between 1024 and 65535");
    }
    String url = gateway.or(() -> console).orElseThrow();
    Servers.requireUrl(
        gateway.isPresent() ? "--gateway" : "--console", url, "https://postern.corp.example");
    try (var signIn =
        BrowserSignIn.at(
            url,
            console.isPresent(),
            authority.map(Pem::certificates).map(Tls::httpsClient),
            port)) {
      System.err.println(
          "Open this in a browser on this computer:\n\n  "
              + signIn.link()
              + "\n\nWaiting for the browser. If it shows a refusal, press Ctrl-C.");
      SignInResponse done = signIn.await();
      System.out.println(
          Pages.plain(
              "Signed in as "
                  + done.getName()
                  + ", until "
                  + Pages.time(done.getExpiresAt())
                  + "."));
    }
    return 0;
  }
}
