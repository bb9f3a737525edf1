package dev.postern.support.job;

import com.google.common.base.Ascii;
import dev.postern.document.SpellingHints;
import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What services and routes must satisfy. */
record ServiceRules(Rules rules) {
  private static final int MAX_SERVICES = 16;
  private static final int MAX_ROUTES = 100;
  private static final int MAX_ITEMS = 100;
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][\\w.-]{0,62}");
  private static final Pattern PATH = Pattern.compile("/[\\w.~!$&'()+,;=:@%/-]{0,500}");
  private static final Pattern MOUNT = Pattern.compile("(/(?!\\.\\.?(/|$))[^/:\\p{Cc}]+)+/?");

  void check(Settings settings) {
    List<Service> services = settings.getServicesList();
    rules.atMost(services.size(), MAX_SERVICES, "services", "entries");
    Set<String> hosts = new HashSet<>(Set.of(Services.APPLICATION));
    Map<Integer, Integer> ports = new HashMap<>();
    for (int index = 0; index < Math.min(services.size(), MAX_SERVICES); index++) {
      Service service = services.get(index);
      String path = "services[" + index + "]";
      names(service, hosts, path);
      ports(service, index, ports, path);
      rules.variables(service.getEnvMap(), path + ".env");
      words(service.getHealthcheckList(), path + ".healthcheck");
      dependencies(service, services.subList(0, index), path + ".dependsOn");
      if (service.getImage().isEmpty()) {
        command(service, path);
      } else {
        image(service, path);
      }
    }
    routes(settings);
  }

  private void names(Service service, Set<String> taken, String path) {
    rules.atMost(service.getAliasesCount(), MAX_ITEMS, path + ".aliases", "entries");
    for (String name : Services.hostsOf(service)) {
      String key = path + (name.equals(service.getName()) ? ".name" : ".aliases");
      rules.require(NAME.matcher(name).matches(), key, "must be a host name, such as db");
      rules.require(taken.add(Ascii.toLowerCase(name)), key, "is \"" + name + "\", which is taken");
    }
  }

  private void ports(Service service, int index, Map<Integer, Integer> owners, String path) {
    rules.between(service.hasPort(), service.getPort(), 1, SettingsRules.MAX_PORT, path + ".port");
    rules.atMost(service.getPublishedCount(), MAX_ITEMS, path + ".published", "entries");
    service
        .getPublishedList()
        .forEach(port -> rules.between(true, port, 1, SettingsRules.MAX_PORT, path + ".published"));
    rules.require(
        service.getPublishedCount() == 0 || ServerKind.portOf(service).isPresent(),
        path,
        "needs a port for the published ones to lead to");
    Stream.concat(ServerKind.portOf(service).stream(), service.getPublishedList().stream())
        .forEach(port ->
            rules.require(
                owners.computeIfAbsent(port, _ -> index) == index,
                path,
                "uses port %d, as services[%d] does. Services share one network, so give it another port"
                    .formatted(port, owners.get(port))));
  }

  private void dependencies(Service service, List<Service> earlier, String path) {
    for (String name : service.getDependsOnList()) {
      Service needed =
          earlier.stream().filter(each -> each.getName().equals(name)).findFirst().orElse(null);
      rules.require(
          needed != null && !name.isEmpty(),
          path,
          "names \"" + name + "\", which is not a service above it");
      rules.require(
          needed == null || service.getImage().isEmpty() || !needed.getImage().isEmpty(),
          path,
          "names \"" + name + "\", but images start before any service that has a start command");
    }
  }

  private void command(Service service, String path) {
    rules.insideRepository(service.getDirectory(), path + ".directory");
    rules.shellText(service.getSetup(), path + ".setup");
    rules.shellText(service.getPrepare(), path + ".prepare");
    rules.shellText(service.getStart(), path + ".start");
    rules.require(!service.getStart().isBlank(), path, "needs a start command or an image");
    rules.require(
        service.getEntrypointCount() + service.getCommandCount() + service.getVolumesCount() == 0,
        path,
        "has no image, so it may not have entrypoint, command or volumes");
  }

  private void image(Service service, String path) {
    rules.require(
        ImageName.parse(service.getImage()).isPresent(),
        path + ".image",
        "must be an image's name, such as postgres:17");
    rules.require(!service.getName().isEmpty(), path, "needs a name, which is its host name");
    rules.require(
        service.getStart().isEmpty()
            && !(service.hasSetup() || service.hasPrepare() || service.hasDirectory()),
        path,
        "has an image, so it may not have directory, setup, prepare or start; use command for the image's arguments");
    words(service.getEntrypointList(), path + ".entrypoint");
    words(service.getCommandList(), path + ".command");
    rules.atMost(service.getVolumesCount(), MAX_ITEMS, path + ".volumes", "entries");
    Set<String> targets = new HashSet<>();
    for (int index = 0; index < service.getVolumesCount(); index++) {
      Services.Volume volume = Services.Volume.parse(service.getVolumes(index));
      String key = path + ".volumes[" + index + "]";
      rules.insideRepository(volume.source(), key);
      rules.require(MOUNT.matcher(volume.target()).matches(), key, "must be /PATH or SOURCE:/PATH");
      rules.require(targets.add(volume.target()), key, "repeats " + volume.target());
    }
  }

  private void words(List<String> words, String path) {
    rules.atMost(words.size(), MAX_ITEMS, path, "entries");
    words.forEach(word -> rules.shellText(word, path));
  }

  private void routes(Settings settings) {
    rules.atMost(settings.getRoutesCount(), MAX_ROUTES, "routes", "entries");
    List<String> names = new ArrayList<>(List.of(Services.APPLICATION));
    settings.getServicesList().forEach(service -> names.add(service.getName()));
    names.removeIf(String::isEmpty);
    settings
        .getRoutesMap()
        .forEach((prefix, written) -> {
          Services.Target target = Services.Target.parse(written);
          String key = "routes." + prefix;
          rules.require(PATH.matcher(prefix).matches(), key, "must be a path, such as /api");
          rules.require(
              NAME.matcher(target.service()).matches()
                  && target.path().stream().allMatch(PATH.asMatchPredicate()),
              key,
              "must be a service's name, such as api, which a path may follow");
          // A back end may be still to be detected.
          rules.require(
              Services.withCommands(settings).isEmpty() || names.contains(target.service()),
              key,
              "names an " + SpellingHints.unknown("service", target.service(), names));
        });
  }
}
