package dev.postern.support.network;

import dev.postern.support.pki.Tls;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.net.ssl.HttpsURLConnection;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsWebIdentityTokenFileCredentialsProvider;

/**
 * Has the AWS SDK use the same proxy and CAs as all else. By itself it reads only HTTP_PROXY.
 *
 * @param authorities trusted beside the default roots
 */
public record AwsAccess(Map<String, String> environment, List<X509Certificate> authorities) {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

  public SdkHttpClient http() {
    ProxyChooser proxies = ProxyChooser.from(environment);
    var sockets = Tls.httpsClient(Tls.withDefaultRoots(authorities)).getSocketFactory();
    return UrlConnectionHttpClient.create(url -> {
      try {
        HttpClientFactory route = proxies.clientsFor(url);
        HttpURLConnection connection = route.connection(url);
        connection.setConnectTimeout((int) CONNECT_TIMEOUT.toMillis());
        connection.setReadTimeout((int) READ_TIMEOUT.toMillis());
        if (connection instanceof HttpsURLConnection secure) {
          secure.setSSLSocketFactory(sockets);
        } else {
          // A body that is streamed cannot be sent again when the proxy asks who is calling.
          route
              .proxy()
              .flatMap(CorporateProxy::authorization)
              .ifPresent(value -> connection.setRequestProperty("Proxy-Authorization", value));
        }
        return connection;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    });
  }

  /**
   * What the SDK would find by itself. Of its sources, only a pod's role needs a call that leaves
   * the node.
   */
  public AwsCredentialsProvider ownCredentials(String region) {
    if (environment.containsKey("AWS_ACCESS_KEY_ID")
        || !environment.containsKey("AWS_WEB_IDENTITY_TOKEN_FILE")) {
      return DefaultCredentialsProvider.builder().build();
    }
    return StsWebIdentityTokenFileCredentialsProvider.builder()
        .stsClient(
            StsClient.builder()
                .region(Region.of(environment.getOrDefault("AWS_REGION", region)))
                .httpClient(http())
                .build())
        .build();
  }

  /** The environment holds secrets. */
  @Override
  public String toString() {
    return "AwsAccess";
  }
}
