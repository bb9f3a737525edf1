package dev.postern.support.network;

import dev.postern.support.pki.Tls;
import java.io.IOException;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes every HTTP client. A client speaks HTTP/1.1, follows no redirect, and connects through
 * {@code proxy}, or directly if that is empty.
 */
public record HttpClientFactory(Optional<CorporateProxy> proxy) {
  public static final HttpClientFactory DIRECT = new HttpClientFactory(Optional.empty());

  public HttpClient.Builder builder() {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .proxy(proxyAddress().map(ProxySelector::of).orElse(HttpClient.Builder.NO_PROXY));
  }

  /** The client trusts {@code authorities} beside the default roots. */
  public HttpClient client(Duration connectTimeout, List<X509Certificate> authorities) {
    return builder()
        .connectTimeout(connectTimeout)
        .sslContext(Tls.httpsClient(Tls.withDefaultRoots(authorities)))
        .build();
  }

  /** Carries the proxy's credentials, since an Authenticator would also handle a server's 401. */
  public HttpRequest.Builder request(URI url) {
    HttpRequest.Builder request = HttpRequest.newBuilder(url);
    proxy
        .flatMap(CorporateProxy::authorization)
        .ifPresent(value -> request.header("Proxy-Authorization", value));
    return request;
  }

  /** For commands, which would spend longer on starting an HttpClient than on their calls. */
  public HttpURLConnection connection(URI url) throws IOException {
    Proxy route =
        proxyAddress().map(address -> new Proxy(Proxy.Type.HTTP, address)).orElse(Proxy.NO_PROXY);
    var connection = (HttpURLConnection) url.toURL().openConnection(route);
    connection.setInstanceFollowRedirects(false);
    proxy
        .filter(through -> !through.username().isEmpty())
        .map(HttpClientFactory::authenticator)
        .ifPresent(connection::setAuthenticator);
    return connection;
  }

  private static Authenticator authenticator(CorporateProxy proxy) {
    return new Authenticator() {
      @Override
      protected @Nullable PasswordAuthentication getPasswordAuthentication() {
        return getRequestorType() == RequestorType.PROXY
            ? new PasswordAuthentication(proxy.username(), proxy.password().toCharArray())
            : null;
      }
    };
  }

  private Optional<InetSocketAddress> proxyAddress() {
    return proxy
        .map(CorporateProxy::address)
        .map(address -> InetSocketAddress.createUnresolved(address.getHost(), address.getPort()));
  }
}
