package dev.postern.agent.network;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.job.JobFailure;
import dev.postern.support.network.CorporateProxy;
import dev.postern.support.network.HttpClientFactory;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Pem;
import java.io.IOException;
import java.net.http.HttpClient;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The profile's CAs and its way out, as each kind of tool needs to be told of them. */
public final class Network {
  private static final Duration POLICY_PATIENCE = Duration.ofSeconds(30);

  private record Way(ProxyClient uplink, ClientCertificates certificates, HostAndPort forwarder) {}

  private volatile Assignment assignment;
  private volatile Optional<PolicyProbe> probe = Optional.empty();
  private final Trust trust;
  private final Refusals refusals;
  private final Optional<Way> way;

  private Network(Assignment assignment, Trust trust, Refusals refusals, Optional<Way> way) {
    this.assignment = assignment;
    this.trust = trust;
    this.refusals = refusals;
    this.way = way;
  }

  /** {@code log} is told of each host that is not reached. */
  public static Network open(
      SandboxContext surroundings, Assignment assignment, Consumer<String> log) throws IOException {
    Network network = prepare(surroundings, assignment, log);
    network.admit(assignment);
    return network;
  }

  /** Opens the way for the checkout. */
  public void admit(Assignment job) {
    assignment = job;
    probe =
        Optional.of(job.getEgress())
            .filter(egress -> !egress.getProbe().isEmpty())
            .map(PolicyProbe::new);
    way.ifPresent(open -> {
      open.uplink().use(job.getEgress().getCheckoutGrant());
      open.certificates().present(job.getClientCertificatesList());
    });
  }

  /** All that needs no secret. Nothing can be reached until a job is admitted. */
  public static Network prepare(
      SandboxContext surroundings, Assignment assignment, Consumer<String> log) throws IOException {
    CertificateAuthority own =
        CertificateAuthority.create("Postern sandbox", InstantSource.system());
    List<String> authorities = new ArrayList<>(assignment.getAuthoritiesList());
    if (assignment.getClientCertificatesCount() > 0) {
      authorities.add(Pem.of(own.certificate()));
    }
    Trust trust =
        Trust.prepare(
            authorities, surroundings.environment(), surroundings.layout().app().resolve("trust"));
    Refusals refusals = new Refusals(log);
    if (!assignment.hasEgress()) {
      return new Network(assignment, trust, refusals, Optional.empty());
    }
    ProxyClient uplink =
        new ProxyClient(HostAndPort.fromString(assignment.getEgress().getProxy()), trust);
    if (surroundings.kind() == SandboxKind.POD) {
      new NameServer(uplink, refusals).start();
    }
    var certificates = new ClientCertificates(own, uplink);
    var way = new Way(uplink, certificates, new Forwarder(uplink, certificates, refusals).start());
    return new Network(assignment, trust, refusals, Optional.of(way));
  }

  /** Returns once the pod's NetworkPolicy holds. None of the branch's code may run before. */
  public void awaitPolicy(Consumer<String> log) throws JobFailure, InterruptedException {
    Optional<PolicyProbe> started = probe;
    if (started.isPresent()) {
      started.get().await(POLICY_PATIENCE, log);
    }
  }

  /** What shows that the pod's NetworkPolicy does not hold now. */
  public Optional<String> policyGap() {
    return probe.flatMap(PolicyProbe::gap);
  }

  /**
   * Gives up the git server, and for a commit that gets no secrets, the client certificates too.
   */
  public void endCheckout(boolean keepCertificates) {
    way.ifPresent(open -> {
      open.uplink().use(assignment.getEgress().getGrant());
      if (!keepCertificates) {
        open.certificates().withdraw();
      }
    });
  }

  public Trust trust() {
    return trust;
  }

  public Refusals refusals() {
    return refusals;
  }

  /** The proxy for tools. Empty where the sandbox shares a machine's network. */
  public Optional<HostAndPort> proxy() {
    return way.map(Way::forwarder);
  }

  public Optional<ProxyClient> uplink() {
    return way.map(Way::uplink);
  }

  /**
   * The name by which the browser knows the application. Not 127.0.0.1, where Next.js renders but
   * does not hydrate.
   */
  public String appHost() {
    return assignment.getAppHost().isEmpty() ? "localhost" : assignment.getAppHost();
  }

  /** The hosts that are in the sandbox itself. */
  public List<String> ownHosts() {
    return Stream.of("localhost", "127.0.0.1", "::1", appHost()).distinct().toList();
  }

  public Map<String, String> variables() {
    Map<String, String> variables = new LinkedHashMap<>(trust.variables());
    if (proxy().isPresent()) {
      String url = "http://" + proxy().get();
      var upper =
          Map.of("HTTP_PROXY", url, "HTTPS_PROXY", url, "NO_PROXY", String.join(",", ownHosts()));
      variables.putAll(upper);
      // In both letter cases, since tools disagree.
      upper.forEach((name, value) -> variables.put(Ascii.toLowerCase(name), value));
      variables.put("NODE_USE_ENV_PROXY", "1");
    }
    return variables;
  }

  public Map<String, String> javaProperties() {
    Map<String, String> properties = new TreeMap<>(trust.javaProperties());
    proxy()
        .ifPresent(proxy -> {
          for (String scheme : List.of("http", "https")) {
            properties.put(scheme + ".proxyHost", proxy.getHost());
            properties.put(scheme + ".proxyPort", Integer.toString(proxy.getPort()));
          }
          properties.put(
              "http.nonProxyHosts", String.join("|", ownHosts()).replace("::1", "[::1]"));
        });
    return properties;
  }

  /** A client that goes the way that the sandbox's tools do. */
  public HttpClient httpClient() {
    return new HttpClientFactory(proxy().map(address -> new CorporateProxy(address, "", "")))
        .builder()
        .sslContext(trust.client(Optional.empty()))
        .build();
  }
}
