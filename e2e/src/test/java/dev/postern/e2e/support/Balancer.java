package dev.postern.e2e.support;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A TCP balancer in front of ports on loopback, which misbehaves on request. */
public final class Balancer implements AutoCloseable {
  private final class Link {
    final Socket client;
    final Socket server;
    volatile long activeAt = System.nanoTime();
    volatile boolean swallowing;

    Link(Socket client, Socket server) {
      this.client = client;
      this.server = server;
    }

    void end() {
      links.remove(this);
      try (client;
          server) {
        client.setSoLinger(true, 0);
      } catch (IOException _) {
        // It has ended already.
      }
    }
  }

  /** Bytes passed toward the servers. */
  public final AtomicLong sent = new AtomicLong();

  /** Connections that were reset, for idleness or by {@link #cutAtNextLargeAnswer}. */
  public final AtomicInteger resets = new AtomicInteger();

  private final ServerSocket listener;
  private final List<Integer> ports;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicInteger turn = new AtomicInteger();
  private final AtomicInteger cutAbove = new AtomicInteger(Integer.MAX_VALUE);
  private volatile long stalledUntil = System.nanoTime();
  private volatile Duration pausePerChunk = Duration.ZERO;

  public Balancer(String address, List<Integer> ports) throws IOException {
    this.ports = ports;
    listener = new ServerSocket(0, 100, InetAddress.getByName(address));
    Thread.startVirtualThread(() -> {
      try {
        while (true) {
          join(listener.accept());
        }
      } catch (IOException _) {
        cut();
      }
    });
  }

  public String address() {
    return listener.getInetAddress().getHostAddress() + ":" + listener.getLocalPort();
  }

  private void join(Socket client) throws IOException {
    for (int tried = 0; tried < ports.size(); tried++) {
      try {
        Link link =
            new Link(
                client,
                new Socket(
                    InetAddress.getLoopbackAddress(),
                    ports.get(turn.getAndIncrement() % ports.size())));
        links.add(link);
        Thread.startVirtualThread(() -> pass(link, link.client, link.server));
        Thread.startVirtualThread(() -> pass(link, link.server, link.client));
        return;
      } catch (SocketException _) {
        // That server is down; the next may be up.
      }
    }
    client.close();
  }

  private void pass(Link link, Socket from, Socket to) {
    byte[] chunk = new byte[16 * 1024];
    try {
      to.setTcpNoDelay(true);
      for (int length; (length = from.getInputStream().read(chunk)) >= 0; ) {
        link.activeAt = System.nanoTime();
        while (System.nanoTime() - stalledUntil < 0) {
          Thread.sleep(20);
        }
        Thread.sleep(pausePerChunk);
        if (from.equals(link.server) && length > cutAbove.get()) {
          cutAbove.set(Integer.MAX_VALUE);
          resets.incrementAndGet();
          break;
        }
        if (!link.swallowing) {
          to.getOutputStream().write(chunk, 0, length);
          sent.addAndGet(from.equals(link.client) ? length : 0);
        }
      }
    } catch (IOException | InterruptedException _) {
      // One end has gone.
    }
    if (!link.swallowing) {
      link.end();
    }
  }

  public void cut() {
    links.forEach(Link::end);
  }

  /** Holds everything back for this long, and then passes it on. */
  public void stall(Duration time) {
    stalledUntil = System.nanoTime() + time.toNanos();
  }

  /** The open connections stay open and carry nothing, not even the other end's going. */
  public void blackHole() {
    links.forEach(link -> link.swallowing = true);
  }

  public void throttle(Duration pause) {
    pausePerChunk = pause;
  }

  public void cutAtNextLargeAnswer(int bytes) {
    cutAbove.set(bytes);
  }

  public void resetWhenIdleFor(Duration limit) {
    Thread.startVirtualThread(() -> {
      while (!listener.isClosed()) {
        links.stream()
            .filter(link -> System.nanoTime() - link.activeAt > limit.toNanos())
            .forEach(link -> {
              resets.incrementAndGet();
              link.end();
            });
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    });
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
