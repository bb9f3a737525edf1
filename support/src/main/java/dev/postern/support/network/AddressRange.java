package dev.postern.support.network;

import com.google.common.base.Splitter;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Ints;
import dev.postern.document.InvalidInputException;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;

/** A block of addresses, in CIDR form. */
public record AddressRange(InetAddress first, int bits) {
  /** An address alone is a block of one. */
  public static AddressRange parse(String text) {
    return tryParse(text)
        .orElseThrow(() ->
            new InvalidInputException(
                "has \"" + text + "\", which is not an address range such as 10.20.0.0/16"));
  }

  static Optional<AddressRange> tryParse(String text) {
    List<String> parts = Splitter.on('/').limit(2).splitToList(text.strip());
    return HostNames.address(parts.getFirst())
        .flatMap(address -> {
          int width = address.getAddress().length * Byte.SIZE;
          return Optional.ofNullable(
                  parts.size() == 1 ? Integer.valueOf(width) : Ints.tryParse(parts.getLast()))
              .filter(bits -> bits >= 0 && bits <= width)
              .map(bits -> new AddressRange(address, bits));
        });
  }

  public boolean contains(InetAddress address) {
    int free = first.getAddress().length * Byte.SIZE - bits;
    return address.getAddress().length == first.getAddress().length
        && InetAddresses.toBigInteger(address)
            .shiftRight(free)
            .equals(InetAddresses.toBigInteger(first).shiftRight(free));
  }

  public boolean isOneAddress() {
    return bits == first.getAddress().length * Byte.SIZE;
  }

  @Override
  public String toString() {
    return InetAddresses.toAddrString(first) + "/" + bits;
  }
}
