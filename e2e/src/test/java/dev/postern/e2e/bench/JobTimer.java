package dev.postern.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.e2e.support.Shell;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import tools.jackson.databind.JsonNode;

/** Times jobs as a caller of the REST API sees them, in seconds from just before it submits. */
public final class JobTimer {
  public record Timing(double checkout, double verdict, JsonNode job) {}

  private final HttpClient client;
  private final String url;
  private final String token;

  /** For a gateway that speaks plain HTTP. */
  JobTimer(String url, String token) throws Exception {
    this(url, token, SSLContext.getDefault());
  }

  public JobTimer(String url, String token, Path authority) throws Exception {
    this(url, token, trusting(authority));
  }

  private JobTimer(String url, String token, SSLContext tls) {
    this.url = url;
    this.token = token;
    client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .sslContext(tls)
            .build();
  }

  private static SSLContext trusting(Path authority) throws Exception {
    KeyStore roots = KeyStore.getInstance("PKCS12");
    roots.load(null, null);
    roots.setCertificateEntry(
        "gateway",
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(Files.readAllBytes(authority))));
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(roots);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    return tls;
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(url + path))
        .header("Authorization", "Bearer " + token)
        .header("Content-Type", "application/json");
  }

  /** Milliseconds for a screenshot in a session. */
  public double screenshot(String session) throws Exception {
    long began = System.nanoTime();
    String reply =
        client
            .send(
                request("/v1/jobs/" + session + "/steps")
                    .POST(HttpRequest.BodyPublishers.ofString("{\"screenshot\": {}}"))
                    .build(),
                HttpResponse.BodyHandlers.ofString())
            .body();
    double millis = (System.nanoTime() - began) / 1e6;
    assertThat(reply).contains("\"image\": \"iVBOR");
    return millis;
  }

  @CanIgnoreReturnValue
  public Timing review(Map<String, String> git) throws Exception {
    // Opens the connection, as a caller that is in use has one.
    client.send(request("/healthz").build(), HttpResponse.BodyHandlers.discarding());
    String body = Shell.JSON.writeValueAsString(Map.of("source", Map.of("git", git)));
    long began = System.nanoTime();
    String submitted =
        client
            .send(
                request("/v1/jobs").POST(HttpRequest.BodyPublishers.ofString(body)).build(),
                HttpResponse.BodyHandlers.ofString())
            .body();
    assertThat(submitted).contains("\"id\"");
    Timing timing = new Timing(Double.NaN, Double.NaN, null);
    try (Stream<String> lines =
        client
            .send(
                request(
                        "/v1/jobs/"
                            + Shell.JSON.readTree(submitted).get("id").asString()
                            + "/watch")
                    .build(),
                HttpResponse.BodyHandlers.ofLines())
            .body()) {
      for (Iterator<String> events = lines.filter(line -> line.startsWith("data: ")).iterator();
          events.hasNext(); ) {
        String event = events.next();
        double seconds = (System.nanoTime() - began) / 1e9;
        timing =
            new Timing(
                Double.isNaN(timing.checkout()) && event.contains("\"checkout\"")
                    ? seconds
                    : timing.checkout(),
                seconds,
                Shell.JSON.readTree(event.substring("data: ".length())));
      }
    }
    return timing;
  }
}
