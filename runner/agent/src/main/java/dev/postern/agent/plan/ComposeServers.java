package dev.postern.agent.plan;

import dev.postern.agent.compose.ComposeProject;
import dev.postern.agent.compose.ComposeService;
import dev.postern.agent.compose.Port;
import dev.postern.agent.compose.ProxyRule;
import dev.postern.agent.compose.Role;
import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import dev.postern.support.job.Services;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Adds the repository's own servers to settings that have their images, with ports and routes. */
final class ComposeServers {
  private final Planning planning;
  private final ComposeProject compose;
  private final BuiltServices built;
  private final Settings.Builder settings;
  private final DetectedCommands commands;
  private final ComposeAddresses addresses;
  private final List<ProxyRule> rules = new ArrayList<>();
  private final List<Port> ofFrontHalves = new ArrayList<>();

  ComposeServers(
      Planning planning, ComposeProject compose, BuiltServices built, Settings.Builder settings)
      throws IOException {
    this.planning = planning;
    this.compose = compose;
    this.built = built;
    this.settings = settings;
    commands = new DetectedCommands(planning);
    addresses = new ComposeAddresses(settings.getServicesList());
    if (settings.hasPort()) {
      var _ = addresses.claim(Stream.of(settings.getPort()));
    }
    for (ComposeService service : compose.services()) {
      if (built.includes(service) || isProxyLeftOut(service)) {
        rules.addAll(ProxyRule.of(service, compose));
      }
    }
  }

  ComposeAddresses addresses() {
    return addresses;
  }

  private boolean isProxyLeftOut(ComposeService service) {
    return Role.of(service) == Role.PROXY && started(service.name()).isEmpty();
  }

  /** Adds a back end that only detection knows. */
  Service.Builder add(Project back) throws IOException {
    Service.Builder service = commands.service(back, built.application().orElseThrow());
    service.setName(DetectedCommands.freeName(back, settings.getServicesList()));
    if (service.hasPort() && addresses.claim(Stream.of(service.getPort())).isEmpty()) {
      // The front end's settings named the port of another service.
      service.clearPort();
    }
    return append(service);
  }

  Service.Builder add(BuiltService each) throws IOException {
    Project project = each.project();
    Project application = built.application().orElse(project);
    Service.Builder service =
        commands
            .service(project, application)
            .setName(each.service().name())
            .addAllAliases(compose.aliasesOf(each.service()));
    compose.dependenciesOf(each.service()).stream()
        .map(ComposeService::name)
        .filter(name -> started(name).isPresent())
        .forEach(service::addDependsOn);
    if (built.application().isPresent()
        ? each.runs(application)
        : project.directory().equals(planning.top())) {
      service.clearSetup();
    }
    Optional<Port> port = each.source().port();
    if (each.runsOnce()) {
      service.clearPort().setOnce(true);
    } else if (each.isWorker()
        || (port.isEmpty() && !project.start().contains("$PORT") && !project.stack().isBack())) {
      // It may never open a port, so it is ready once it has been started.
      service.clearPort().addHealthcheck("true");
    } else {
      place(
          each,
          holdsBothHalves(each) ? port.flatMap(written -> ofBackHalf(written, service)) : port,
          service);
    }
    return append(service);
  }

  private boolean holdsBothHalves(BuiltService each) {
    return built
            .application()
            .filter(front ->
                front.stack().part == Stack.Part.FRONT && each.source().mayHold(front.directory()))
            .isPresent()
        && built.ofApplication().isEmpty()
        && rules.isEmpty()
        && each.project().isJavaScript();
  }

  /**
   * One image for a front end and its back end has the port that the browser opens. Started apart,
   * the back end belongs where the dev server looks for it.
   */
  private Optional<Port> ofBackHalf(Port port, Service.Builder service) {
    if (port.host().equals(Optional.of(service.getPort()))) {
      return Optional.of(port);
    }
    ofFrontHalves.add(port);
    return Optional.of(new Port(port.container(), Optional.empty()))
        .filter(_ -> service.getPort() == port.container());
  }

  private void place(BuiltService each, Optional<Port> written, Service.Builder service) {
    List<String> hosts = compose.hostsOf(each.service());
    Optional<Port> port =
        written.or(() ->
            rules.stream()
                .filter(rule -> hosts.contains(rule.host()))
                .flatMap(rule -> rule.port().stream())
                .findFirst()
                .map(number -> new Port(number, Optional.empty())));
    Optional<Integer> detected = Optional.of(service.getPort()).filter(_ -> service.hasPort());
    if (port.isEmpty()) {
      service.clearPort();
      if (detected.isPresent()) {
        service.setPort(addresses.claimAny(detected.stream()));
      }
      return;
    }
    int container = port.get().container();
    Optional<Integer> host = port.get().host();
    service.setPort(
        addresses.claimAny(
            Stream.of(each.project().ownPort(), Optional.of(container), host)
                .flatMap(Optional::stream)));
    if (service.getPort() != container) {
      addresses.move(hosts, container, service.getName() + ":" + service.getPort());
      compose.note(
          each.service()
              .describe(
                  "%s listens on port %d, since it cannot have %d here."
                      .formatted(service.getName(), service.getPort(), container)));
    }
    addresses
        .claim(host.stream())
        .ifPresentOrElse(
            service::addPublished, () -> addresses.movePublished(port.get(), service.getPort()));
    // The front end's development server may look for it on yet another port.
    if (!hasBackEnd() && !detected.equals(Optional.of(each.project().stack().usualPort))) {
      addresses.claim(detected.stream()).ifPresent(service::addPublished);
    }
  }

  private boolean hasBackEnd() {
    return settings.getServicesList().stream()
        .anyMatch(other -> other.getImage().isEmpty() && other.hasPort());
  }

  private Service.Builder append(Service.Builder service) {
    if (settings.getServicesList().stream()
        .anyMatch(other ->
            other.getDirectory().equals(service.getDirectory())
                && other.getSetup().equals(service.getSetup()))) {
      service.clearSetup();
    }
    return settings.addServicesBuilder().mergeFrom(service.build());
  }

  /** Gives the application the port at which a developer's browser would find it. */
  void placeApplication() throws IOException {
    Optional<BuiltService> own =
        built.ofApplication().stream().findFirst().filter(_ -> built.ofApplication().size() == 1);
    Optional<Port> port = own.isPresent() ? own.get().source().port() : Optional.empty();
    List<Port> ofProxies =
        compose.services().stream()
            .filter(this::isProxyLeftOut)
            .flatMap(
                proxy -> proxy.ports().stream().filter(each -> each.container() != 443).limit(1))
            .toList();
    if (!settings.hasPort() && !planning.given().hasStart()) {
      choosePort(built.application().orElseThrow(), port, ofProxies).ifPresent(settings::setPort);
    }
    if (own.isPresent() && port.isPresent()) {
      int now = settings.hasPort() ? settings.getPort() : port.get().container();
      addresses.move(
          compose.hostsOf(own.get().service()), port.get().container(), "localhost:" + now);
    }
    if (settings.hasPort()) {
      Stream.of(port.stream(), ofProxies.stream(), ofFrontHalves.stream())
          .flatMap(each -> each)
          .forEach(each -> addresses.movePublished(each, settings.getPort()));
    }
  }

  private Optional<Integer> choosePort(
      Project application, Optional<Port> port, List<Port> ofProxies) throws IOException {
    boolean obeys =
        application.start().contains("$PORT")
            || application.stack() == Stack.STATIC
            || application.stack() == Stack.CREATE_REACT_APP;
    Stream<Integer> container = port.map(Port::container).stream();
    if (!obeys) {
      // It may ignore PORT, and then only its container's port is sure to be right.
      return application.stack().part == Stack.Part.FRONT
          ? Optional.empty()
          : addresses.claim(container);
    }
    if (port.isEmpty()
        && ofProxies.isEmpty()
        && Services.withCommands(settings.build()).isEmpty()) {
      return addresses.claim(Stream.of(commands.usualPort(application)));
    }
    Stream<Integer> published =
        Stream.concat(ofProxies.stream(), port.stream()).flatMap(each -> each.host().stream());
    return Optional.of(
        addresses.claimAny(
            Stream.of(published, container, Stream.of(commands.usualPort(application)))
                .flatMap(ports -> ports)));
  }

  /**
   * The settings' own routes win. What a proxy sends to the application needs a route only below
   * another.
   */
  void addRoutes() {
    for (ProxyRule rule : rules) {
      Optional<Service> target = started(rule.host());
      if (target.isPresent()
          && !rule.prefix().equals("/")
          && !settings.containsRoutes(rule.prefix())) {
        boolean same = rule.path().equals(rule.prefix());
        settings.putRoutes(rule.prefix(), target.get().getName() + (same ? "" : rule.path()));
      }
    }
    List<String> ownHosts =
        built.ofApplication().stream()
            .flatMap(each -> compose.hostsOf(each.service()).stream())
            .toList();
    for (ProxyRule rule : rules) {
      if (ownHosts.contains(rule.host())
          && !settings.containsRoutes(rule.prefix())
          && settings.getRoutesMap().keySet().stream().anyMatch(rule.prefix()::startsWith)) {
        boolean same = rule.path().equals(rule.prefix());
        settings.putRoutes(rule.prefix(), Services.APPLICATION + (same ? "" : rule.path()));
      }
    }
  }

  private Optional<Service> started(String host) {
    return settings.getServicesList().stream()
        .filter(service -> Services.hostsOf(service).contains(host))
        .findFirst();
  }
}
