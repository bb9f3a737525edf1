package dev.postern.controller.admission;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.postern.support.config.Section;
import dev.postern.support.network.AddressRange;
import dev.postern.support.network.HostRule;
import java.util.List;
import java.util.stream.Stream;

/**
 * A profile's "egress" section.
 *
 * @param services those that have one address, for the doctor to try. The chart's NetworkPolicy is
 *     what opens them.
 */
public record EgressRules(
    List<HostRule> hosts, List<AddressRange> privateRanges, List<HostAndPort> services) {
  /** Keeps a grant well within what the proxy reads. */
  private static final int MAX_HOSTS = 1000;

  static EgressRules from(Section section) {
    section.only("hosts", "privateRanges", "services");
    if (section.texts("hosts").size() > MAX_HOSTS) {
      throw section.problem("hosts", "may have at most " + MAX_HOSTS + " entries; use a wildcard");
    }
    return new EgressRules(
        section.parsedList("hosts", HostRule::parse),
        section.parsedList("privateRanges", AddressRange::parse),
        section.sections("services").stream().flatMap(EgressRules::service).toList());
  }

  private static Stream<HostAndPort> service(Section section) {
    section.only("address", "namespace", "labels", "ports", "protocol");
    return section
        .parsed("address", AddressRange::parse)
        .filter(range ->
            range.isOneAddress() && section.optionalText("protocol").orElse("TCP").equals("TCP"))
        .stream()
        .flatMap(range ->
            section.numbers("ports").stream()
                .map(port ->
                    HostAndPort.fromParts(InetAddresses.toAddrString(range.first()), port)));
  }
}
