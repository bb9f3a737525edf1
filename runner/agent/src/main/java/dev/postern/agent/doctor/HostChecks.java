package dev.postern.agent.doctor;

import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.agent.network.Network;
import dev.postern.agent.network.PackageRequests;
import dev.postern.agent.network.ProxyClient;
import dev.postern.proto.Check;
import dev.postern.proto.CheckResult;
import dev.postern.proto.agent.Registry;
import dev.postern.support.ErrorText;
import dev.postern.support.job.Checks;
import dev.postern.support.network.HostNames;
import dev.postern.support.network.HttpUrl;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Whether a host resolves, is let through, is trusted, and takes the profile's credentials. */
final class HostChecks implements AutoCloseable {
  private static final Duration LIMIT = Duration.ofSeconds(20);
  static final String DNS =
      "Set dns.nameservers to servers that know it, or add it to dns.aliases.";

  private final Network network;
  private final HttpClient client;
  private final Consumer<Check> report;
  private final List<String> resolved = new ArrayList<>();
  private Optional<String> secureSite = Optional.empty();

  HostChecks(Network network, Consumer<Check> report) {
    this.network = network;
    this.report = report;
    client = network.httpClient();
  }

  /** An HTTPS address that has worked, and that the application may reach too. */
  Optional<String> secureSite() {
    return secureSite;
  }

  /** {@code url} is SCHEME://HOST:PORT. */
  @CanIgnoreReturnValue
  boolean reach(String name, String url) throws InterruptedException {
    Check check = connect(name, url).orElse(Checks.ok(name, url + " is reached."));
    if (isOk(check) && url.startsWith("https:")) {
      var request = HttpRequest.newBuilder(URI.create(url + "/"));
      check = ask(name, request, _ -> Checks.ok(name, url + " is reached and trusted."));
      if (name.equals("host") && isOk(check)) {
        secureSite = Optional.of(url);
      }
    }
    report.accept(check);
    return isOk(check);
  }

  /** {@code path} is that of a package that every mirror has. */
  void registry(String kind, Registry registry, String path) throws InterruptedException {
    if (registry.getUrl().isEmpty()) {
      return;
    }
    String name = "registry " + kind;
    String url = registry.getUrl();
    Optional<PackageRequests> gateway = network.packages();
    if (gateway.isEmpty()) {
      var request = HttpRequest.newBuilder(URI.create(url + path));
      report.accept(ask(name, request, status -> judgeRegistry(kind, url, path, status)));
      return;
    }
    try {
      report.accept(judgeRegistry(kind, url, path, gateway.get().statusOf(url + path)));
      HttpUrl.parse(url)
          .map(parsed -> parsed.server().getHost())
          .filter(host -> HostNames.address(host).isEmpty())
          .filter(host -> network.proxyClient().filter(proxy -> proxy.resolves(host)).isPresent())
          .ifPresent(resolved::add);
    } catch (ProxyClient.Refused e) {
      String reason = e.getMessage();
      String remedy = reason.matches("(?s).*(TLS|SSL).*") ? tlsRemedy(reason) : remedy(reason);
      report.accept(Checks.failed(name, reason + ".", remedy));
    }
  }

  private static Check judgeRegistry(String kind, String url, String path, int status) {
    String name = "registry " + kind;
    String answered = url + " answered " + status + ".";
    if (status == 401 || status == 403) {
      String keys = (kind.equals("npm") ? "token, or the " : "") + "username and password";
      return Checks.failed(
          name,
          answered,
          "Set the " + keys + " under registries." + kind + " to ones that it accepts.");
    }
    if (status >= 500) {
      return Checks.failed(name, answered, "Check the registry, and its own upstream.");
    }
    if (status == 404) {
      return Checks.skipped(
          name,
          url + " is reached, but does not have " + path + ", the package that was asked for.",
          "If it mirrors the public registry, check registries." + kind + ".url.");
    }
    return Checks.ok(name, url + " serves packages.");
  }

  private static boolean isOk(Check check) {
    return check.getResult() == CheckResult.CHECK_RESULT_OK;
  }

  /** Empty if the proxy connects. */
  private Optional<Check> connect(String name, String url) {
    if (network.proxyClient().isEmpty()) {
      return Optional.empty();
    }
    HostAndPort server =
        HostAndPort.fromString(URI.create(url).getAuthority())
            .withDefaultPort(url.startsWith("https:") ? 443 : 80);
    try {
      ProxyClient.Tunnel tunnel = network.proxyClient().get().connect(server);
      tunnel.socket().close();
      // A git server's name is closed again by the time that the pod's DNS is tried.
      if (!name.equals("git server")
          && !tunnel.chained()
          && HostNames.address(server.getHost()).isEmpty()) {
        resolved.add(server.getHost());
      }
      return Optional.empty();
    } catch (IOException e) {
      String reason = ErrorText.of(e);
      // Corporate proxies refuse CONNECT to a plain port, and still serve its requests.
      return url.startsWith("http:") && reason.endsWith("refused (403)")
          ? Optional.empty()
          : Optional.of(Checks.failed(name, server + " " + reason + ".", remedy(reason)));
    }
  }

  private static String remedy(String reason) {
    if (reason.contains("dns.nameservers")) {
      return DNS;
    }
    if (reason.contains("egress.privateRanges")) {
      return "Add its range to egress.privateRanges.";
    }
    if (reason.contains("corporate proxy")) {
      return "Check proxy.upstream and its credentials, or add the host to proxy.upstream.noProxy.";
    }
    return reason.matches("(?s).*(egress proxy|package gateway|grant).*")
        ? "Check that the egress proxy's pods are ready, and read their log."
        : "Check the host's name and port, and the firewall between the egress proxy and it.";
  }

  private Check ask(String name, HttpRequest.Builder request, IntFunction<Check> judge)
      throws InterruptedException {
    String host = request.build().uri().getAuthority();
    try {
      var answer =
          client.send(request.timeout(LIMIT).build(), HttpResponse.BodyHandlers.ofInputStream());
      answer.body().close();
      return judge.apply(answer.statusCode());
    } catch (IOException e) {
      // With a client certificate the handshake is the forwarder's, and so is the reason.
      String reason =
          ErrorText.of(e).startsWith("Tunnel failed")
              ? network.refusals().diagnosis().strip()
              : host + ": " + ErrorText.of(e);
      return Checks.failed(name, reason, tlsRemedy(reason));
    }
  }

  private static String tlsRemedy(String reason) {
    if (reason.contains("certification path")) {
      return "Add the CA that issued its certificate to certificates.authorities.";
    }
    return reason.matches("(?is).*(certificate_required|bad_certificate|unknown_ca).*")
        ? "It asks for a client certificate; give it one under certificates.clients."
        : "Check the host's name and port, and that its certificate is for that name and has not expired.";
  }

  /**
   * Programs that connect without the proxy ask the agent's name server, if the pod's resolv.conf
   * is as it was made.
   */
  void ownDns() {
    if (resolved.isEmpty()) {
      return;
    }
    String host = resolved.getFirst();
    try {
      String address = InetAddress.getByName(host).getHostAddress();
      report.accept(Checks.ok("dns", "The pod resolves " + host + " to " + address + "."));
    } catch (UnknownHostException _) {
      report.accept(
          Checks.failed(
              "dns",
              "The egress proxy resolves " + host + ", and the pod does not.",
              "Keep admission webhooks and meshes from changing the DNS settings of sandbox pods."));
    }
  }

  @Override
  public void close() {
    client.shutdownNow();
  }
}
