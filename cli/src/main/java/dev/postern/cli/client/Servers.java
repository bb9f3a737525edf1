package dev.postern.cli.client;

import dev.postern.cli.context.Installation;
import dev.postern.client.GatewayClient;
import dev.postern.client.RestClient;
import dev.postern.client.Transport;
import dev.postern.document.InvalidInputException;
import dev.postern.support.network.ProxyChooser;
import dev.postern.support.page.Pages;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/** How the command reaches a server: by the proxy variables, and saying when it tries again. */
public final class Servers {
  private Servers() {}

  /** {@code trustOption} is the option that gives a CA. */
  public static Transport transport(Optional<SSLContext> trust, String trustOption) {
    return new Transport(
        url -> ProxyChooser.from(System.getenv()).clientsFor(url).connection(url),
        trust,
        "give its CA with " + trustOption,
        Transport.DEFAULT.retryFor(),
        reason -> System.err.println(Pages.plain(reason)));
  }

  public static GatewayClient gateway(
      String url, RestClient.Credentials token, Optional<SSLContext> trust) {
    return new GatewayClient(url, token, transport(trust, "--gateway-ca"));
  }

  public static void requireUrl(String option, String url, String example) {
    if (!url.matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?")) {
      throw new InvalidInputException(option + " must be a URL such as " + example);
    }
  }

  /** Empty unless the variable holds what can go in a header. */
  public static Optional<String> tokenIn(String variable) {
    return Installation.variable(variable)
        .map(String::strip)
        .filter(text -> text.matches("\\p{Graph}+"));
  }
}
