package dev.postern.agent.network;

import com.google.common.net.HostAndPort;
import dev.postern.agent.network.ProxyClient.Refused;
import dev.postern.document.InvalidInputException;
import dev.postern.support.ErrorText;
import dev.postern.support.network.CorporateProxy;
import dev.postern.support.network.HostNames;
import dev.postern.support.network.ProxyChooser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Where a local sandbox's installs go for what is not a package: where they would have gone by
 * themselves.
 */
record MachineNetwork(ProxyChooser chooser, boolean offline) implements Outbound {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(30);

  /** Whether whoever uses it would use the password of the machine's proxy. */
  boolean hasPassword() {
    try {
      return List.of(chooser.secure().get(), chooser.plain().get()).stream()
          .anyMatch(proxy -> proxy.flatMap(CorporateProxy::authorization).isPresent());
    } catch (InvalidInputException _) {
      return false;
    }
  }

  @Override
  public Socket tunnel(HostAndPort server) throws IOException {
    Optional<CorporateProxy> proxy = proxyFor(server, true);
    Socket socket = connect(proxy.map(CorporateProxy::address).orElse(server));
    if (proxy.isEmpty()) {
      return socket;
    }
    try {
      withLogin(new HttpHead(List.of("CONNECT " + server + " HTTP/1.1", "Host: " + server)), proxy)
          .writeTo(socket.getOutputStream());
      socket.setSoTimeout((int) ProxyClient.RESPONSE_TIMEOUT.toMillis());
      String status = HttpHead.read(socket.getInputStream()).word(1);
      if (!status.equals("200")) {
        throw new Refused(
            Refused.UNREACHABLE, "is behind this machine's proxy, which refused (" + status + ")");
      }
      socket.setSoTimeout(0);
      return socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  @Override
  public Socket send(HttpHead request, HostAndPort server) throws IOException {
    Optional<CorporateProxy> proxy = proxyFor(server, false);
    HttpHead head =
        proxy.isPresent()
            ? request
            : request.withTarget(request.word(1).replaceFirst("(?i)^http://[^/?]*/?", "/"));
    Socket socket = connect(proxy.map(CorporateProxy::address).orElse(server));
    try {
      withLogin(head.without("Proxy-Connection").lastOnItsConnection(), proxy)
          .writeTo(socket.getOutputStream());
      return socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  private static HttpHead withLogin(HttpHead head, Optional<CorporateProxy> proxy) {
    return proxy
        .flatMap(CorporateProxy::authorization)
        .map(login -> head.with("Proxy-Authorization", login))
        .orElse(head.without("Proxy-Authorization"));
  }

  /** Empty for a server that is reached directly. */
  Optional<CorporateProxy> proxyFor(HostAndPort server, boolean tunnel) throws Refused {
    boolean own =
        server.getHost().equals("localhost")
            || HostNames.address(server.getHost())
                .filter(InetAddress::isLoopbackAddress)
                .isPresent();
    if (offline && !own) {
      throw new Refused(Refused.BLOCKED, "is closed to installs, since the job is offline");
    }
    try {
      return tunnel ? chooser.forTunnel(server) : chooser.forPlainHttp(server);
    } catch (InvalidInputException e) {
      throw new Refused(Refused.UNREACHABLE, "cannot be reached: " + e.getMessage());
    }
  }

  private static Socket connect(HostAndPort server) throws IOException {
    IOException last = new IOException("it has no address");
    try {
      for (InetAddress address : InetAddress.getAllByName(server.getHost())) {
        Socket socket = new Socket(Proxy.NO_PROXY);
        try {
          socket.setTcpNoDelay(true);
          socket.connect(
              new InetSocketAddress(address, server.getPort()), (int) CONNECT_TIMEOUT.toMillis());
          return socket;
        } catch (IOException e) {
          socket.close();
          last = e;
        }
      }
    } catch (IOException e) {
      last = e;
    }
    throw new Refused(Refused.UNREACHABLE, "cannot be reached (" + ErrorText.of(last) + ")");
  }
}
