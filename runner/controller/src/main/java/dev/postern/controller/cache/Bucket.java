package dev.postern.controller.cache;

import com.google.common.base.Suppliers;
import dev.postern.controller.admission.SecretSource;
import dev.postern.document.InvalidInputException;
import dev.postern.support.Addresses;
import dev.postern.support.ErrorText;
import dev.postern.support.config.Section;
import dev.postern.support.network.AwsAccess;
import dev.postern.support.network.HttpClientFactory;
import dev.postern.support.network.ProxyChooser;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.presigner.PresignedRequest;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.model.DeleteObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;

/** The customer's S3. */
public final class Bucket implements Closeable {
  private static final Duration LIFETIME = Duration.ofMinutes(10);
  private static final Duration TRANSFER = Duration.ofMinutes(3);

  /** The "cache.s3" section. Without keys, the SDK looks for the pod's own identity. */
  public record Settings(
      String name,
      String prefix,
      String region,
      Optional<URI> endpoint,
      Optional<SecretSource> accessKey,
      Optional<SecretSource> secretKey) {
    static Settings from(Section section, Path mounted) {
      section.only("bucket", "prefix", "region", "endpoint", "accessKey", "secretKey");
      if (section.has("accessKey") != section.has("secretKey")) {
        throw section.problem("bucket", "needs both accessKey and secretKey beside it, or neither");
      }
      return new Settings(
          section.text("bucket"),
          section.optionalText("prefix").orElse("").replaceFirst("([^/])/*$", "$1/"),
          section.optionalText("region").orElse("us-east-1"),
          section.parsed("endpoint", Addresses::parseUrl),
          SecretSource.from(section, "accessKey", mounted),
          SecretSource.from(section, "secretKey", mounted));
    }
  }

  private final Settings settings;
  private final S3Presigner signer;
  private final ProxyChooser proxies;
  private final Supplier<List<X509Certificate>> authorities;

  /** {@code authorities} are trusted beside the default roots. */
  Bucket(
      Settings settings,
      Map<String, String> environment,
      Supplier<List<X509Certificate>> authorities) {
    this.authorities = authorities;
    this.settings = settings;
    proxies = ProxyChooser.from(environment);
    Supplier<AwsCredentialsProvider> own =
        Suppliers.memoize(
            () -> new AwsAccess(environment, authorities.get()).ownCredentials(settings.region()));
    AwsCredentialsProvider keys =
        settings.accessKey().isEmpty()
            ? () -> own.get().resolveCredentials()
            : () ->
                AwsBasicCredentials.create(
                    settings.accessKey().orElseThrow().word(environment),
                    settings.secretKey().orElseThrow().word(environment));
    signer =
        S3Presigner.builder()
            .region(Region.of(settings.region()))
            .credentialsProvider(keys)
            .endpointOverride(settings.endpoint().orElse(null))
            .serviceConfiguration(
                S3Configuration.builder()
                    .pathStyleAccessEnabled(settings.endpoint().isPresent())
                    .checksumValidationEnabled(false)
                    .build())
            .build();
  }

  InputStream get(String name) throws IOException, InterruptedException {
    var object =
        GetObjectRequest.builder().bucket(settings.name()).key(settings.prefix() + name).build();
    return call(
        () ->
            signer.presignGetObject(
                url -> url.signatureDuration(LIFETIME).getObjectRequest(object)),
        BodyPublishers.noBody());
  }

  void put(String name, Path file) throws IOException, InterruptedException {
    var object =
        PutObjectRequest.builder().bucket(settings.name()).key(settings.prefix() + name).build();
    call(
            () ->
                signer.presignPutObject(
                    url -> url.signatureDuration(LIFETIME).putObjectRequest(object)),
            BodyPublishers.ofFile(file))
        .close();
  }

  void delete(String name) throws IOException, InterruptedException {
    var object =
        DeleteObjectRequest.builder().bucket(settings.name()).key(settings.prefix() + name).build();
    try {
      call(
              () ->
                  signer.presignDeleteObject(
                      url -> url.signatureDuration(LIFETIME).deleteObjectRequest(object)),
              BodyPublishers.noBody())
          .close();
    } catch (NoSuchFileException _) {
      // The object has gone already.
    }
  }

  /** Returns the answer's body. Each call has its own client, so that a new CA needs no restart. */
  private InputStream call(Supplier<PresignedRequest> signing, HttpRequest.BodyPublisher body)
      throws IOException, InterruptedException {
    PresignedRequest signed;
    try {
      signed = signing.get();
    } catch (SdkException | InvalidInputException e) {
      throw new IOException(
          "cannot sign for the bucket " + settings.name() + ": " + ErrorText.of(e));
    }
    URI url = URI.create(signed.url().toString());
    String method = signed.httpRequest().method().name();
    HttpClientFactory http = proxies.clientsFor(url);
    HttpClient client = http.client(Duration.ofSeconds(10), authorities.get());
    // A request's own timeout does not cover the answer's body.
    CompletableFuture.delayedExecutor(TRANSFER.toSeconds(), TimeUnit.SECONDS)
        .execute(client::shutdownNow);
    HttpRequest request = http.request(url).method(method, body).build();
    HttpResponse<InputStream> answer;
    try {
      answer = client.send(request, HttpResponse.BodyHandlers.ofInputStream());
    } catch (IOException e) {
      throw new IOException(
          "the bucket " + settings.name() + " cannot be reached: " + ErrorText.of(e));
    } finally {
      client.shutdown();
    }
    if (answer.statusCode() / 100 == 2) {
      return answer.body();
    }
    answer.body().close();
    String problem =
        "the bucket " + settings.name() + " answered " + answer.statusCode() + " to a " + method;
    throw answer.statusCode() == HttpURLConnection.HTTP_NOT_FOUND
        ? new NoSuchFileException(problem)
        : new IOException(problem);
  }

  @Override
  public void close() {
    signer.close();
  }
}
