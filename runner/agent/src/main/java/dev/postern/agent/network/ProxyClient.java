package dev.postern.agent.network;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import dev.postern.support.network.Grants;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** The agent's connections to the egress proxy. Only the agent holds the grant. */
public final class ProxyClient implements Outbound {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(4);
  private static final int ADDRESS_RECORD = 1;
  static final Duration RESPONSE_TIMEOUT = Duration.ofSeconds(60);

  /** No connection was made. The message follows the host's name. */
  public static final class Refused extends IOException {
    private static final long serialVersionUID = 1;
    static final String BLOCKED = "403";
    static final String UNRESOLVED = "404";
    static final String UNREACHABLE = "502";

    private final String status;

    /** {@code status} is the proxy's, or the one that it would give. */
    Refused(String status, String reason) {
      super(reason);
      this.status = status;
    }

    /** True when the profile forbids it, so that trying again is of no use. */
    public boolean isBlocked() {
      return status.equals(BLOCKED);
    }

    boolean isUnresolved() {
      return status.equals(UNRESOLVED);
    }

    @Override
    public String getMessage() {
      return requireNonNull(super.getMessage());
    }
  }

  /** {@code chained} is true when it leads through the corporate proxy. */
  public record Tunnel(Socket socket, boolean chained) {}

  private final HostAndPort proxy;
  private volatile String grant = "";

  ProxyClient(HostAndPort proxy) {
    this.proxy = proxy;
  }

  void use(String otherGrant) {
    grant = otherGrant;
  }

  @Override
  public Socket tunnel(HostAndPort server) throws IOException {
    return connect(server).socket();
  }

  @Override
  public Socket send(HttpHead request, HostAndPort server) throws IOException {
    return send(request);
  }

  private Socket send(HttpHead request) throws IOException {
    Socket socket = new Socket(Proxy.NO_PROXY);
    try {
      socket.setTcpNoDelay(true);
      socket.connect(
          new InetSocketAddress(proxy.getHost(), proxy.getPort()),
          (int) CONNECT_TIMEOUT.toMillis());
      request.with("Proxy-Authorization", "Bearer " + grant).writeTo(socket.getOutputStream());
      return socket;
    } catch (IOException _) {
      socket.close();
      throw new Refused(
          Refused.UNREACHABLE, "cannot be reached, because the egress proxy does not answer");
    }
  }

  /** Throws if the answer is the proxy's own refusal. */
  static HttpHead answer(Socket socket) throws IOException {
    HttpHead answer = HttpHead.read(socket.getInputStream());
    Optional<String> refusal = answer.header(Grants.REFUSAL_HEADER);
    if (refusal.isPresent()) {
      throw new Refused(answer.word(1), Ascii.truncate(refusal.get(), 200, "…"));
    }
    return answer;
  }

  public Tunnel connect(HostAndPort server) throws IOException {
    Socket socket =
        send(new HttpHead(List.of("CONNECT " + server + " HTTP/1.1", "Host: " + server)));
    try {
      socket.setSoTimeout((int) RESPONSE_TIMEOUT.toMillis());
      boolean chained = answer(socket).header(Grants.CHAINED_HEADER).isPresent();
      socket.setSoTimeout(0);
      return new Tunnel(socket, chained);
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  /** Whether the proxy's own DNS knows a name, which it need not behind a corporate proxy. */
  public boolean resolves(String name) {
    try {
      return !lookUp(name, ADDRESS_RECORD).isEmpty();
    } catch (IOException _) {
      return false;
    }
  }

  /** The data of each DNS record of a numbered type. The name must be canonical. */
  List<byte[]> lookUp(String name, int type) throws IOException {
    if (grant.isEmpty()) {
      throw new Refused(Refused.UNREACHABLE, "was asked for before the sandbox had a job");
    }
    try (Socket socket =
        send(
            new HttpHead(List.of("GET " + Grants.LOOKUP_PATH + type + "/" + name + " HTTP/1.1")))) {
      socket.setSoTimeout((int) RESPONSE_TIMEOUT.toMillis());
      var _ = answer(socket);
      return new String(socket.getInputStream().readAllBytes(), US_ASCII)
          .lines()
          .map(HexFormat.of()::parseHex)
          .toList();
    }
  }
}
