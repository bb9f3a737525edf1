package dev.postern.controller.admission;

import dev.postern.support.config.Section;
import dev.postern.support.network.HostNames;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A profile's "dns" section, by which the egress proxy resolves the names that the profile opens.
 *
 * @param nameservers none for the cluster's
 * @param aliases addresses by host name
 * @param appHost a name for the application itself
 */
public record Dns(
    List<String> nameservers,
    List<String> searches,
    Map<String, String> aliases,
    Optional<String> appHost) {
  // Each name server and search domain slows the lookup of a name that does not resolve.
  private static final int MAX_NAMESERVERS = 3;
  private static final int MAX_SEARCHES = 24;

  static Dns from(Section section) {
    section.only("nameservers", "searches", "aliases", "appHost");
    Map.of("nameservers", MAX_NAMESERVERS, "searches", MAX_SEARCHES)
        .forEach((key, most) -> {
          if (section.texts(key).size() > most) {
            throw section.problem(key, "may have at most " + most + " entries");
          }
        });
    Section aliases = section.section("aliases");
    Map<String, String> addresses = new TreeMap<>();
    for (String host : aliases.keys()) {
      aliases
          .parsed(host, text -> Map.entry(HostNames.parseName(host), HostNames.parseAddress(text)))
          .ifPresent(alias -> addresses.put(alias.getKey(), alias.getValue()));
    }
    return new Dns(
        section.parsedList("nameservers", HostNames::parseAddress),
        section.parsedList("searches", HostNames::parseName),
        addresses,
        section.parsed("appHost", HostNames::parseName));
  }
}
