package dev.postern.agent.network;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.support.network.HostNames;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/**
 * The pod's only name server, on loopback. The egress proxy decides on each name, by the grant, and
 * is the one that asks the real servers.
 */
final class NameServer implements Closeable {
  static final int PORT = 53;

  private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
  private static final int MAX_AT_ONCE = 64;
  private static final int MAX_UDP_BYTES = 512;
  private static final int MAX_TCP_BYTES = 65_535;
  private static final Duration IDLE = Duration.ofSeconds(10);

  /** Waits for a client, and returns the work of serving it. */
  private interface Door {
    Work next() throws IOException;
  }

  private interface Work {
    void run() throws IOException;
  }

  private final ServerSocket streams;
  private final DatagramSocket datagrams;
  private final ProxyClient uplink;
  private final Refusals refusals;

  NameServer(int port, ProxyClient uplink, Refusals refusals) throws IOException {
    this.uplink = uplink;
    this.refusals = refusals;
    try {
      streams = new ServerSocket(port, MAX_AT_ONCE, LOOPBACK);
      datagrams = new DatagramSocket(streams.getLocalPort(), LOOPBACK);
    } catch (IOException e) {
      throw new IOException(
          "the sandbox's name server cannot listen on port "
              + port
              + ", for which the pod needs its sysctl net.ipv4.ip_unprivileged_port_start",
          e);
    }
  }

  int port() {
    return streams.getLocalPort();
  }

  /** Serves until it is closed. */
  void start() {
    serve(this::nextDatagram);
    serve(this::nextStream);
  }

  @Override
  public void close() throws IOException {
    datagrams.close();
    streams.close();
  }

  private void serve(Door door) {
    Semaphore room = new Semaphore(MAX_AT_ONCE);
    Thread.startVirtualThread(() -> {
      while (!streams.isClosed()) {
        try {
          Work work = door.next();
          room.acquireUninterruptibly();
          Thread.startVirtualThread(() -> {
            try {
              work.run();
            } catch (IOException _) {
              // The client has gone, or has no more to ask.
            } finally {
              room.release();
            }
          });
        } catch (IOException _) {
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
        }
      }
    });
  }

  private Work nextDatagram() throws IOException {
    DatagramPacket packet = new DatagramPacket(new byte[MAX_UDP_BYTES], MAX_UDP_BYTES);
    datagrams.receive(packet);
    return () -> {
      packet.setData(reply(Arrays.copyOf(packet.getData(), packet.getLength()), MAX_UDP_BYTES));
      datagrams.send(packet);
    };
  }

  private Work nextStream() throws IOException {
    Socket client = streams.accept();
    return () -> {
      try (client) {
        client.setSoTimeout((int) IDLE.toMillis());
        DataInputStream in = new DataInputStream(client.getInputStream());
        while (true) {
          byte[] reply = reply(in.readNBytes(in.readUnsignedShort()), MAX_TCP_BYTES);
          client
              .getOutputStream()
              .write(
                  ByteBuffer.allocate(2 + reply.length)
                      .putShort((short) reply.length)
                      .put(reply)
                      .array());
        }
      }
    };
  }

  private byte[] reply(byte[] message, int limit) throws IOException {
    DnsQuery query = DnsQuery.parse(message).orElseThrow(() -> new IOException("not a DNS query"));
    Optional<String> name = HostNames.canonical(query.name());
    try {
      if (name.isEmpty()) {
        throw new ProxyClient.Refused(ProxyClient.Refused.BLOCKED, "is not a host name");
      }
      List<byte[]> records = uplink.lookUp(name.get(), query.type());
      if (!records.isEmpty()) {
        refusals.removeName(query.name());
      }
      return query.reply(DnsQuery.NO_ERROR, records, limit);
    } catch (ProxyClient.Refused e) {
      refusals.addName(query.name(), e);
      return query.reply(
          e.isBlocked() || e.isUnresolved() ? DnsQuery.NO_SUCH_NAME : DnsQuery.SERVER_FAILURE,
          List.of(),
          limit);
    } catch (IOException _) {
      return query.reply(DnsQuery.SERVER_FAILURE, List.of(), limit);
    }
  }
}
