package dev.postern.controller.tunnel;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import dev.postern.support.ErrorText;
import dev.postern.support.network.CorporateProxy;
import dev.postern.support.network.HttpClientFactory;
import dev.postern.support.network.ProxyChooser;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.PinnedTrust;
import dev.postern.support.pki.Tls;
import dev.postern.support.stream.WebSockets;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries each of gRPC's connections in a WebSocket, for networks that end TLS or speak only
 * HTTP/1.1. gRPC dials it on loopback.
 */
final class WebSocketRoute implements Route {
  private static final Duration CONNECT = Duration.ofSeconds(8);

  private final URI url;
  private final Optional<CorporateProxy> proxy;
  private final Supplier<List<X509Certificate>> authorities;
  private volatile Optional<String> problem = Optional.empty();
  private @Nullable ServerSocket listener;

  WebSocketRoute(URI url, ProxyChooser chooser, Supplier<List<X509Certificate>> authorities) {
    this.url = url;
    this.authorities = authorities;
    proxy = chooser.forUrl(url);
  }

  @Override
  public synchronized NettyChannelBuilder channel(PinnedTrust trust, Optional<Identity> identity)
      throws IOException {
    if (listener == null) {
      ServerSocket opened = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
      HttpClient client =
          new HttpClientFactory(proxy)
              .builder()
              .sslContext(OuterTrust.context(trust, authorities.get()))
              .connectTimeout(CONNECT)
              .build();
      Thread.startVirtualThread(() -> accept(opened, client));
      listener = opened;
      problem = Optional.empty();
    }
    return Tls.grpcChannel(
            HostAndPort.fromParts(
                listener.getInetAddress().getHostAddress(), listener.getLocalPort()),
            trust,
            identity)
        .proxyDetector(_ -> null);
  }

  private void accept(ServerSocket from, HttpClient client) {
    try {
      while (true) {
        Socket inside = from.accept();
        inside.setTcpNoDelay(true);
        Thread.startVirtualThread(() -> carry(inside, client));
      }
    } catch (IOException _) {
      client.shutdownNow();
    }
  }

  private void carry(Socket inside, HttpClient client) {
    WebSocket.Builder builder = client.newWebSocketBuilder().connectTimeout(CONNECT);
    proxy
        .flatMap(CorporateProxy::authorization)
        .ifPresent(value -> builder.header("Proxy-Authorization", value));
    try {
      WebSocket outside =
          builder
              .buildAsync(
                  URI.create(url.toString().replaceFirst("^http", "ws") + WebSockets.PATH),
                  new Receiver(inside))
              .join();
      WebSockets.pump(inside, bytes -> outside.sendBinary(bytes, true));
      outside.abort();
    } catch (CompletionException e) {
      problem =
          Optional.of(
              switch (e.getCause()) {
                case WebSocketHandshakeException refused
                    when refused.getResponse().statusCode() == 407 ->
                    "the proxy refused (407)";
                case WebSocketHandshakeException refused ->
                    "it answered " + refused.getResponse().statusCode() + ", not with a WebSocket";
                case ConnectException _ -> "no connection";
                case null, default ->
                    ErrorText.of(e)
                        .replaceFirst("Tunnel failed, got: (\\d+)", "the proxy refused ($1)");
              });
      end(inside);
    }
  }

  private static void end(Socket inside) {
    try {
      inside.close();
    } catch (IOException _) {
      // It is closed all the same.
    }
  }

  /** Asks for the next message only when gRPC has taken the last. */
  private record Receiver(Socket inside) implements WebSocket.Listener {
    @Override
    public @Nullable CompletionStage<?> onBinary(
        WebSocket outside, ByteBuffer bytes, boolean last) {
      if (WebSockets.write(bytes, inside)) {
        outside.request(1);
      }
      return null;
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket outside, int status, String reason) {
      end(inside);
      return null;
    }

    @Override
    public void onError(WebSocket outside, Throwable error) {
      end(inside);
    }
  }

  @Override
  public String explain(Status failure) {
    return problem.orElse(requireNonNullElse(failure.getDescription(), failure.getCode().name()));
  }

  /** It may be used again, and then reads its CAs anew. */
  @Override
  public synchronized void close() throws IOException {
    if (listener != null) {
      listener.close();
      listener = null;
    }
  }

  @Override
  public String toString() {
    return url + " by WebSocket" + proxy.map(through -> " through the proxy " + through).orElse("");
  }
}
