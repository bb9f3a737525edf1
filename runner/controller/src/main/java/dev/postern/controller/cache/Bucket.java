package dev.postern.controller.cache;

import dev.postern.controller.admission.SecretSource;
import dev.postern.support.Causes;
import dev.postern.support.InvalidInputException;
import dev.postern.support.config.Addresses;
import dev.postern.support.config.Section;
import dev.postern.support.network.CorporateProxy;
import dev.postern.support.network.ProxyChooser;
import java.io.Closeable;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;

/** The customer's S3. The keys stay here: an agent gets a URL for one object and one method. */
public final class Bucket implements Closeable {
  static final Duration LIFETIME = Duration.ofMinutes(10);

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

  Bucket(Settings settings, Map<String, String> environment) {
    this.settings = settings;
    proxies = ProxyChooser.from(environment);
    AwsCredentialsProvider keys =
        settings.accessKey().isEmpty()
            ? DefaultCredentialsProvider.builder().build()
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

  URI toRead(String name) throws IOException {
    return signed(() ->
        signer
            .presignGetObject(each ->
                each.signatureDuration(LIFETIME)
                    .getObjectRequest(
                        object -> object.bucket(settings.name()).key(settings.prefix() + name)))
            .url());
  }

  URI toWrite(String name) throws IOException {
    return signed(() ->
        signer
            .presignPutObject(each ->
                each.signatureDuration(LIFETIME)
                    .putObjectRequest(
                        object -> object.bucket(settings.name()).key(settings.prefix() + name)))
            .url());
  }

  void delete(String name) throws IOException {
    URI url =
        signed(() ->
            signer
                .presignDeleteObject(each ->
                    each.signatureDuration(LIFETIME)
                        .deleteObjectRequest(
                            object -> object.bucket(settings.name()).key(settings.prefix() + name)))
                .url());
    HttpURLConnection connection =
        (HttpURLConnection)
            url.toURL()
                .openConnection(
                    CorporateProxy.selector(proxies.forUrl(url)).select(url).getFirst());
    connection.setRequestMethod("DELETE");
    connection.setConnectTimeout(10_000);
    connection.setReadTimeout(30_000);
    int status = connection.getResponseCode();
    connection.disconnect();
    if (status / 100 != 2 && status != HttpURLConnection.HTTP_NOT_FOUND) {
      throw new IOException(
          "the bucket " + settings.name() + " answered " + status + " to a DELETE");
    }
  }

  private URI signed(Supplier<URL> signing) throws IOException {
    try {
      return URI.create(signing.get().toString());
    } catch (SdkException | InvalidInputException e) {
      throw new IOException("cannot sign for the bucket " + settings.name() + ": " + Causes.of(e));
    }
  }

  @Override
  public void close() {
    signer.close();
  }
}
