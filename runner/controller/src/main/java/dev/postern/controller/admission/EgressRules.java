package dev.postern.controller.admission;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.postern.document.InvalidInputException;
import dev.postern.support.config.Section;
import dev.postern.support.network.AddressRange;
import dev.postern.support.network.HostNames;
import dev.postern.support.network.HostRule;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A profile's "egress" section.
 *
 * @param services what the chart's NetworkPolicy opens
 */
public record EgressRules(
    List<HostRule> hosts, List<AddressRange> privateRanges, List<Service> services) {
  /** These keep a grant well within what the proxy reads. */
  private static final int MAX_HOSTS = 1000;

  private static final int MAX_NAMES = 200;

  /**
   * An entry of "services".
   *
   * @param names what programs call it, each a name or *.DOMAIN
   */
  public record Service(
      Optional<AddressRange> address,
      Optional<String> namespace,
      List<String> names,
      List<Integer> ports,
      boolean isTcp) {
    private static Service from(Section section) {
      section.only("address", "namespace", "labels", "names", "ports", "protocol");
      return new Service(
          section.parsed("address", AddressRange::parse),
          section.parsed("namespace", Service::label),
          section.parsedList("names", Service::name),
          section.numbers("ports"),
          section.optionalText("protocol").orElse("TCP").equals("TCP"));
    }

    private static String label(String text) {
      if (!text.matches("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")) {
        throw new InvalidInputException(
            "has \"" + text + "\", which is not the name of a namespace");
      }
      return text;
    }

    private static String name(String text) {
      return text.startsWith("*.")
          ? "*." + HostNames.parseName(text.substring(2))
          : HostNames.parseName(text);
    }

    /** For the doctor to try: by name where it has one, and otherwise by its one address. */
    public List<HostAndPort> endpoints() {
      if (!isTcp || address.isEmpty()) {
        return List.of();
      }
      // The name of an SRV record starts with an underscore, and has no address.
      List<String> hosts = names.stream().filter(name -> !name.matches("[*_].*")).toList();
      return (hosts.isEmpty() && address.get().isOneAddress()
              ? Stream.of(InetAddresses.toAddrString(address.get().first()))
              : hosts.stream())
          .flatMap(host -> ports.stream().map(port -> HostAndPort.fromParts(host, port)))
          .toList();
    }
  }

  static EgressRules from(Section section) {
    section.only("hosts", "privateRanges", "services");
    if (section.texts("hosts").size() > MAX_HOSTS) {
      throw section.problem("hosts", "may have at most " + MAX_HOSTS + " entries; use a wildcard");
    }
    List<Service> services = section.sections("services").stream().map(Service::from).toList();
    if (services.stream().mapToInt(service -> service.names().size()).sum() > MAX_NAMES) {
      throw section.problem(
          "services", "may have at most " + MAX_NAMES + " names in all; use a wildcard");
    }
    return new EgressRules(
        section.parsedList("hosts", HostRule::parse),
        section.parsedList("privateRanges", AddressRange::parse),
        services);
  }
}
