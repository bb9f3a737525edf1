package dev.postern.egress;

import com.google.common.net.InetAddresses;
import dev.postern.support.network.AddressRange;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which addresses a permitted name may lead to. A DNS answer alone is not trusted. */
final class AddressRules {
  /** The node itself, and the clouds' metadata services. No grant opens these. */
  private static final List<AddressRange> NEVER =
      ranges(
          "0.0.0.0/8",
          "127.0.0.0/8",
          "169.254.0.0/16",
          "224.0.0.0/3",
          "100.100.100.200",
          "168.63.129.16",
          "192.0.0.192",
          "::/127",
          "fe80::/10",
          "ff00::/8",
          "fd00:ec2::/32",
          "fd20:ce::254");

  private static final List<AddressRange> PRIVATE =
      ranges(
          "10.0.0.0/8",
          "172.16.0.0/12",
          "192.168.0.0/16",
          "100.64.0.0/10",
          "192.0.0.0/24",
          "198.18.0.0/15",
          "fc00::/7",
          "fec0::/10",
          "64:ff9b:1::/48");

  private static final AddressRange NAT64 = AddressRange.parse("64:ff9b::/96");

  private AddressRules() {}

  private static List<AddressRange> ranges(String... texts) {
    return Stream.of(texts).map(AddressRange::parse).toList();
  }

  /** Empty if the address may be used, and otherwise what is wrong with it. */
  static Optional<String> reasonToRefuse(InetAddress address, List<AddressRange> listed) {
    String shown = InetAddresses.toAddrString(address);
    if (within(NEVER, address)) {
      return Optional.of(
          "is at "
              + shown
              + ", a loopback, link-local or reserved address that no profile can open");
    }
    if (within(PRIVATE, address) && !within(listed, address)) {
      return Optional.of(
          "is at " + shown + ", a private address that is not in egress.privateRanges");
    }
    return embedded(address).flatMap(inner -> reasonToRefuse(inner, listed));
  }

  /** The IPv4 address that a translator or a tunnel would deliver to. */
  private static Optional<InetAddress> embedded(InetAddress address) {
    if (NAT64.contains(address)) {
      return Optional.of(InetAddresses.fromInteger(InetAddresses.toBigInteger(address).intValue()));
    }
    return address instanceof Inet6Address six && InetAddresses.hasEmbeddedIPv4ClientAddress(six)
        ? Optional.of(InetAddresses.getEmbeddedIPv4ClientAddress(six))
        : Optional.empty();
  }

  private static boolean within(List<AddressRange> ranges, InetAddress address) {
    return ranges.stream().anyMatch(range -> range.contains(address));
  }
}
