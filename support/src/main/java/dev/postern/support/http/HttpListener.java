package dev.postern.support.http;

import com.google.common.net.HostAndPort;
import dev.postern.support.ErrorText;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Tls;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.RoutesConfig;
import java.io.IOException;
import java.net.URI;
import java.util.Optional;
import java.util.function.Consumer;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** An HTTP port. */
public final class HttpListener implements AutoCloseable {
  private final Javalin server;
  private final URI url;

  private final Optional<SslContextFactory.Server> tls;

  private HttpListener(Javalin server, URI url, Optional<SslContextFactory.Server> tls) {
    this.tls = tls;
    this.server = server;
    this.url = url;
  }

  /** Serves HTTPS when given an identity, and plain HTTP otherwise. */
  public static HttpListener start(
      HostAndPort address, Optional<Identity> identity, Consumer<RoutesConfig> routes)
      throws IOException {
    Optional<SslContextFactory.Server> tls =
        identity.map(own -> {
          var factory = new SslContextFactory.Server();
          factory.setSslContext(Tls.httpsServer(own));
          return factory;
        });
    Javalin server =
        Javalin.create(config -> {
          config.startup.showJavalinBanner = false;
          config.startup.showOldJavalinVersionWarning = false;
          config.startup.startupWatcherEnabled = false;
          config.concurrency.useVirtualThreads = true;
          config.http.prefer405over404 = true;
          config.http.compressionStrategy = CompressionStrategy.NONE;
          config.jetty.addConnector((jetty, http) -> {
            if (tls.isPresent()) {
              // Checking the name is the client's job, and a kubelet's probe asks by address.
              http.addCustomizer(new SecureRequestCustomizer(false));
            }
            ServerConnector connector =
                new ServerConnector(jetty, tls.orElse(null), new HttpConnectionFactory(http));
            connector.setHost(address.getHost());
            connector.setPort(address.getPort());
            return connector;
          });
          routes.accept(config.routes);
        });
    try {
      server.start();
    } catch (RuntimeException e) {
      throw new IOException("cannot listen on " + address + ": " + ErrorText.of(e));
    }
    return new HttpListener(
        server,
        URI.create(
            (identity.isPresent() ? "https://" : "http://")
                + HostAndPort.fromParts(address.getHost(), server.port())),
        tls);
  }

  /** Uses another certificate for new connections. It does nothing for plain HTTP. */
  public void present(Identity identity) throws IOException {
    try {
      if (tls.isPresent()) {
        tls.get().reload(factory -> factory.setSslContext(Tls.httpsServer(identity)));
      }
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  public URI url() {
    return url;
  }

  @Override
  public void close() {
    server.stop();
  }
}
