package dev.postern.agent.network;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.job.JobFailure;
import dev.postern.support.network.CorporateProxy;
import dev.postern.support.network.HttpClientFactory;
import dev.postern.support.network.ProxyChooser;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.MachineRoots;
import dev.postern.support.pki.Pem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The profile's CAs and its route through the egress proxy, in the form that each kind of tool
 * needs.
 */
public final class Network {
  private static final Duration POLICY_TIMEOUT = Duration.ofSeconds(30);

  private record Route(ProxyClient proxyClient, CorporateProxy forwarder) {}

  /** The way to the package gateway. The browser and git never take it. */
  private record Packages(PackageRequests requests, CorporateProxy forwarder, Trust trust) {}

  private volatile Assignment assignment;
  private volatile Optional<PolicyProbe> probe = Optional.empty();
  private final List<String> services = new CopyOnWriteArrayList<>();
  private volatile Optional<CompletableFuture<Packages>> packages = Optional.empty();
  private final Map<String, String> machineVariables;
  private final CertificateAuthority own;
  private final TlsServer tls;
  private final ClientCertificates certificates;
  private final Trust trust;
  private final Refusals refusals;
  private final Optional<Route> route;

  /** Sets up all that needs no secret. Nothing can be reached until a job is admitted. */
  public Network(SandboxContext sandbox, Assignment assignment, Consumer<String> log)
      throws IOException {
    this.assignment = assignment;
    machineVariables = sandbox.environment();
    own = CertificateAuthority.create("Postern sandbox", InstantSource.system());
    tls = new TlsServer(own);
    List<String> authorities = new ArrayList<>(assignment.getAuthoritiesList());
    if (assignment.getClientCertificatesCount() > 0) {
      authorities.add(Pem.of(own.certificate()));
    }
    trust =
        Trust.prepare(
            authorities,
            MachineRoots.ofSystem(machineVariables),
            sandbox.layout().app().resolve("trust"));
    certificates = new ClientCertificates(trust);
    refusals = new Refusals(log);
    if (!assignment.hasEgress()) {
      route = Optional.empty();
      return;
    }
    ProxyClient proxyClient =
        new ProxyClient(HostAndPort.fromString(assignment.getEgress().getProxy()));
    if (sandbox.kind() == SandboxKind.POD) {
      new NameServer(proxyClient, refusals, services::contains).start();
    }
    var forwarder =
        new Forwarder(
            proxyClient, certificates, tls, Optional.empty(), refusals, Forwarder.Guarded.NOTHING);
    route = Optional.of(new Route(proxyClient, forwarder.address()));
  }

  /** {@code log} is told of each host that is not reached. */
  public static Network open(SandboxContext sandbox, Assignment assignment, Consumer<String> log)
      throws IOException {
    Network network = new Network(sandbox, assignment, log);
    network.admit(assignment);
    return network;
  }

  /** Takes the job's grant and certificates, which open the git server for the checkout. */
  public void admit(Assignment job) {
    assignment = job;
    probe =
        Optional.of(job.getEgress())
            .filter(egress -> !egress.getProbe().isEmpty())
            .map(PolicyProbe::new);
    route.ifPresent(open -> {
      open.proxyClient().use(job.getEgress().getCheckoutGrant());
      certificates.present(job.getClientCertificatesList());
    });
    if (job.getPackages().getRegistriesCount() > 0) {
      // Its trust files take 40 ms, and the checkout does not need them.
      packages =
          Optional.of(
              CompletableFuture.supplyAsync(
                  () -> {
                    try {
                      return openPackages(job);
                    } catch (IOException e) {
                      throw new UncheckedIOException(e);
                    }
                  },
                  Thread::startVirtualThread));
    }
  }

  private Optional<Packages> opened() {
    return packages.map(CompletableFuture::join);
  }

  private Packages openPackages(Assignment job) throws IOException {
    var requests = new PackageRequests(job.getPackages(), refusals);
    List<String> authorities = new ArrayList<>(job.getAuthoritiesList());
    authorities.add(Pem.of(own.certificate()));
    Trust withOwn =
        Trust.prepare(
            authorities,
            MachineRoots.ofAllTools(machineVariables),
            trust.directory().resolve("packages"));
    Forwarder forwarder;
    if (route.isPresent()) {
      forwarder =
          new Forwarder(
              route.get().proxyClient(),
              certificates,
              tls,
              Optional.of(requests),
              refusals,
              Forwarder.Guarded.NOTHING);
    } else {
      var machine = new MachineNetwork(ProxyChooser.from(machineVariables), job.getOffline());
      Forwarder.Guarded guarded =
          machine.hasPassword()
              ? Forwarder.Guarded.EVERYTHING
              : requests.hasSecrets() ? Forwarder.Guarded.REGISTRIES : Forwarder.Guarded.NOTHING;
      forwarder =
          new Forwarder(
              machine,
              new ClientCertificates(withOwn),
              tls,
              Optional.of(requests),
              refusals,
              guarded);
    }
    return new Packages(requests, forwarder.address(), withOwn);
  }

  /** Returns once the pod's NetworkPolicy holds. None of the branch's code may run before. */
  public void awaitPolicy(Consumer<String> log) throws JobFailure, InterruptedException {
    Optional<PolicyProbe> started = probe;
    if (started.isPresent()) {
      started.get().await(POLICY_TIMEOUT, log);
    }
  }

  /** What shows that the pod's NetworkPolicy does not hold now. */
  public Optional<String> policyGap() {
    return probe.flatMap(PolicyProbe::gap);
  }

  /**
   * Gives up the git server, and for a commit that gets no secrets, the client certificates too.
   * Any other commit gets the use of the registries' credentials.
   */
  public void endCheckout(Assignment allowed) {
    route.ifPresent(open -> {
      open.proxyClient().use(assignment.getEgress().getGrant());
      if (allowed.getClientCertificatesCount() == 0) {
        certificates.withdraw();
      }
    });
    opened().ifPresent(open -> open.requests().use(allowed.getPackages()));
  }

  public Trust trust() {
    return trust;
  }

  public Refusals refusals() {
    return refusals;
  }

  /** The proxy for git and the browser. Empty where the sandbox shares a machine's network. */
  public Optional<HostAndPort> proxy() {
    return route.map(Route::forwarder).map(CorporateProxy::address);
  }

  /** Empty where tools go to the registries themselves. */
  public Optional<PackageRequests> packages() {
    return opened().map(Packages::requests);
  }

  public Optional<ProxyClient> proxyClient() {
    return route.map(Route::proxyClient);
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

  /** These names are in the sandbox too, for the application and its services. */
  public void nameServices(List<String> names) {
    names.forEach(name -> services.add(Ascii.toLowerCase(name)));
  }

  private List<String> directHosts() {
    return Stream.concat(ownHosts().stream(), services.stream()).toList();
  }

  private ToolRoute withoutPackages() {
    return new ToolRoute(route.map(Route::forwarder), directHosts(), trust);
  }

  /** For the commands that install packages. */
  public ToolRoute forInstalls() {
    return opened()
        .map(open -> {
          List<String> direct = new ArrayList<>(directHosts());
          open.requests().origins().forEach(registry -> direct.remove(registry.server().getHost()));
          return new ToolRoute(Optional.of(open.forwarder()), direct, open.trust());
        })
        .orElseGet(this::withoutPackages);
  }

  /** For the application's other commands, which have a proxy only in a pod. */
  public ToolRoute forCommands() {
    return route.isPresent() ? forInstalls() : withoutPackages();
  }

  /** For git. */
  public Map<String, String> variables() {
    return variables(withoutPackages());
  }

  public Map<String, String> variables(ToolRoute tools) {
    Map<String, String> variables = new LinkedHashMap<>(tools.variables());
    if (tools.proxy().isEmpty() && !services.isEmpty()) {
      // The application inherits the machine's proxy.
      String direct = machineNoProxy(services);
      variables.putAll(Map.of("NO_PROXY", direct, "no_proxy", direct));
    }
    return variables;
  }

  /** The machine's own proxy, for a browser that shares the machine's network. */
  public Map<String, String> machineProxyVariables() {
    Map<String, String> variables = new TreeMap<>();
    for (String name : List.of("http_proxy", "https_proxy")) {
      variables.put(name, machineVariable(name));
    }
    variables.values().removeIf(String::isEmpty);
    variables.put("no_proxy", machineNoProxy(directHosts()));
    return variables;
  }

  private String machineVariable(String name) {
    return machineVariables.getOrDefault(
        name, machineVariables.getOrDefault(Ascii.toUpperCase(name), ""));
  }

  private String machineNoProxy(List<String> more) {
    String inherited = machineVariable("no_proxy");
    return inherited.equals("*")
        ? inherited
        : (inherited.isEmpty() ? "" : inherited + ",") + String.join(",", more);
  }

  /** A client with the same proxy and CAs as the sandbox's tools. */
  public HttpClient httpClient() {
    return new HttpClientFactory(route.map(Route::forwarder))
        .builder()
        .sslContext(trust.client(Optional.empty()))
        .build();
  }
}
