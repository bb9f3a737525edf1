package dev.postern.agent.ports;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;

/** A struct sockaddr_in or sockaddr_in6. */
final class Sockaddr {
  static final int AF_INET = 2;
  static final int AF_INET6 = 10;
  static final int MAX_BYTES = 28;

  private final byte[] bytes;

  private Sockaddr(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Empty for another family, and for one that is too short. */
  static Optional<Sockaddr> parse(byte[] bytes) {
    return Optional.of(new Sockaddr(bytes))
        .filter(address -> bytes.length >= 16)
        .filter(address ->
            address.family() == AF_INET || (address.family() == AF_INET6 && bytes.length >= 24));
  }

  /** Every address of the family, and any port. */
  static Sockaddr any(int family) {
    return new Sockaddr(
        ByteBuffer.allocate(MAX_BYTES)
            .order(ByteOrder.nativeOrder())
            .putShort((short) family)
            .array());
  }

  private int family() {
    return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).getShort(0);
  }

  int port() {
    return ByteBuffer.wrap(bytes).getChar(2);
  }

  Sockaddr withPort(int port) {
    return new Sockaddr(ByteBuffer.wrap(bytes()).putChar(2, (char) port).array());
  }

  boolean isThisMachine() throws IOException {
    InetAddress host =
        InetAddress.getByAddress(
            family() == AF_INET
                ? Arrays.copyOfRange(bytes, 4, 8)
                : Arrays.copyOfRange(bytes, 8, 24));
    return host.isLoopbackAddress()
        || host.isAnyLocalAddress()
        || NetworkInterface.getByInetAddress(host) != null;
  }

  byte[] bytes() {
    return bytes.clone();
  }
}
