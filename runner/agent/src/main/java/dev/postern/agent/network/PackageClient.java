package dev.postern.agent.network;

import com.google.common.net.HostAndPort;
import com.google.protobuf.ByteString;
import dev.postern.proto.egress.PackageHello;
import dev.postern.proto.egress.PackageRequest;
import dev.postern.proto.egress.PackageResponse;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;

/** The agent's connections to the package gateway, under one grant. Any thread may call it. */
final class PackageClient {
  static final int PART_BYTES = 64 * 1024;
  private static final int MAX_CONNECTIONS = 128;
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);

  /** The gateway's own limits end a request sooner. */
  private static final Duration ANSWER_TIMEOUT = Duration.ofMinutes(10);

  /** The gateway gave no answer, or only part of one. */
  static final class Failure extends Exception {
    private static final long serialVersionUID = 1;

    private final transient PackageResponse refusal;

    Failure(PackageResponse refusal) {
      super(refusal.getRefusal(), null, false, false);
      this.refusal = refusal;
    }

    PackageResponse refusal() {
      return refusal;
    }
  }

  private record Link(Socket socket, DataInputStream in) {
    void close() {
      try {
        socket.close();
      } catch (IOException _) {
        // Nothing more was wanted of it.
      }
    }
  }

  /** An answer whose body is still to be read. It must be closed. */
  final class Answer implements Closeable {
    private final Link link;
    private final PackageResponse head;
    private boolean ended;

    private Answer(Link link, PackageResponse head) {
      this.link = link;
      this.head = head;
    }

    PackageResponse head() {
      return head;
    }

    /** Reads the next part, of at most {@link #PART_BYTES}. Returns 0 at the end. */
    int read(byte[] into) throws Failure {
      try {
        int length = link.in().readInt();
        if (length < 0) {
          throw new Failure(response(link));
        }
        link.in().readFully(into, 0, length);
        ended = length == 0;
        return length;
      } catch (IOException _) {
        throw unreachable();
      }
    }

    @Override
    public void close() {
      if (ended) {
        idle.push(link);
      } else {
        link.close();
      }
      permits.release();
    }
  }

  private final List<HostAndPort> gateways;
  private final ByteString grant;
  private final Deque<Link> idle = new ConcurrentLinkedDeque<>();
  private final Semaphore permits = new Semaphore(MAX_CONNECTIONS);

  /** The gateway that last took a connection. */
  private volatile int preferred;

  PackageClient(List<String> gateways, ByteString grant) {
    this.gateways = gateways.stream().map(HostAndPort::fromString).toList();
    this.grant = grant;
  }

  Answer send(PackageRequest request) throws Failure {
    permits.acquireUninterruptibly();
    try {
      // The gateway closes idle connections, and its pod may be replaced at any time.
      Link kept = idle.poll();
      try {
        return send(request, kept != null ? kept : connect());
      } catch (SocketTimeoutException _) {
        throw unreachable();
      } catch (IOException _) {
        return send(request, connect());
      }
    } catch (IOException _) {
      permits.release();
      throw unreachable();
    } catch (Failure e) {
      permits.release();
      throw e;
    }
  }

  private Answer send(PackageRequest request, Link link) throws IOException, Failure {
    PackageResponse head;
    try {
      request.writeDelimitedTo(link.socket().getOutputStream());
      head = response(link);
    } catch (IOException e) {
      link.close();
      throw e;
    }
    if (!head.getRefusal().isEmpty()) {
      idle.push(link);
      throw new Failure(head);
    }
    return new Answer(link, head);
  }

  private static PackageResponse response(Link link) throws IOException {
    PackageResponse response = PackageResponse.parseDelimitedFrom(link.in());
    if (response == null) {
      throw new EOFException();
    }
    return response;
  }

  private Link connect() throws Failure {
    int first = preferred;
    for (int tried = 0; tried < gateways.size(); tried++) {
      int index = (first + tried) % gateways.size();
      try {
        Link link = connect(gateways.get(index));
        preferred = index;
        return link;
      } catch (IOException _) {
        // The next one has a store of its own, and can fetch what it lacks.
      }
    }
    throw unreachable();
  }

  private Link connect(HostAndPort gateway) throws IOException {
    Socket socket = new Socket(Proxy.NO_PROXY);
    try {
      socket.setTcpNoDelay(true);
      socket.connect(
          new InetSocketAddress(gateway.getHost(), gateway.getPort()),
          (int) CONNECT_TIMEOUT.toMillis());
      socket.setSoTimeout((int) ANSWER_TIMEOUT.toMillis());
      PackageHello.newBuilder().setGrant(grant).build().writeDelimitedTo(socket.getOutputStream());
      return new Link(
          socket, new DataInputStream(new BufferedInputStream(socket.getInputStream())));
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  private static Failure unreachable() {
    return new Failure(
        PackageResponse.newBuilder()
            .setStatus(502)
            .setRefusal("Not fetched, because the package gateway does not answer")
            .build());
  }
}
