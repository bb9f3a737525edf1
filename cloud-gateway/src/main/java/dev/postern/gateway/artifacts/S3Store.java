package dev.postern.gateway.artifacts;

import dev.postern.proto.Artifact;
import dev.postern.support.Addresses;
import dev.postern.support.ErrorText;
import dev.postern.support.config.Section;
import dev.postern.support.http.Rest;
import dev.postern.support.job.Artifacts;
import dev.postern.support.network.AwsAccess;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;

/** Blobs in a bucket, as PREFIX/JOB/DIGEST. */
public final class S3Store implements BlobStore {
  /**
   * The "s3" section.
   *
   * @param endpoint empty for Amazon's own
   * @param publicEndpoint the one in signed URLs
   * @param keys empty for the SDK's usual search, which finds a pod's own identity
   */
  public record Settings(
      String bucket,
      String prefix,
      String region,
      Optional<URI> endpoint,
      Optional<URI> publicEndpoint,
      Optional<AwsBasicCredentials> keys,
      List<X509Certificate> authorities) {
    public static Settings from(Section section, List<X509Certificate> authorities) {
      section.only(
          "bucket", "prefix", "region", "endpoint", "publicEndpoint", "accessKey", "secretKey");
      Optional<URI> endpoint = section.parsed("endpoint", Addresses::parseUrl);
      return new Settings(
          section.text("bucket"),
          section.optionalText("prefix").orElse("").replaceFirst("([^/])/*$", "$1/"),
          section.optionalText("region").orElse("us-east-1"),
          endpoint,
          section.parsed("publicEndpoint", Addresses::parseUrl).or(() -> endpoint),
          section
              .optionalText("accessKey")
              .map(key ->
                  AwsBasicCredentials.create(key.strip(), section.text("secretKey").strip())),
          authorities);
    }
  }

  private final Settings settings;
  private final S3Client client;
  private final S3Presigner signer;

  private S3Store(Settings settings) {
    this.settings = settings;
    var aws = new AwsAccess(System.getenv(), settings.authorities());
    AwsCredentialsProvider credentials =
        settings
            .keys()
            .<AwsCredentialsProvider>map(StaticCredentialsProvider::create)
            .orElseGet(() -> aws.ownCredentials(settings.region()));
    // Other servers than Amazon's have no name for each bucket, and not all know its newer
    // checksums.
    S3Configuration style =
        S3Configuration.builder().pathStyleAccessEnabled(settings.endpoint().isPresent()).build();
    client =
        S3Client.builder()
            .httpClient(aws.http())
            .region(Region.of(settings.region()))
            .credentialsProvider(credentials)
            .endpointOverride(settings.endpoint().orElse(null))
            .serviceConfiguration(style)
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .build();
    signer =
        S3Presigner.builder()
            .region(Region.of(settings.region()))
            .credentialsProvider(credentials)
            .endpointOverride(settings.publicEndpoint().orElse(null))
            .serviceConfiguration(style.toBuilder().checksumValidationEnabled(false).build())
            .build();
  }

  /** Throws now, and not at the first artifact, if the bucket cannot be used. */
  public static S3Store open(Settings settings) throws IOException {
    S3Store store = new S3Store(settings);
    try {
      store.client.listObjectsV2(
          request -> request.bucket(settings.bucket()).prefix(settings.prefix()).maxKeys(1));
      return store;
    } catch (SdkException e) {
      store.close();
      throw store.failure(e);
    }
  }

  @Override
  public void put(String jobId, String sha256, Path file) throws IOException {
    try {
      client.putObject(request -> request.bucket(settings.bucket()).key(key(jobId, sha256)), file);
    } catch (SdkException e) {
      throw failure(e);
    }
    Files.delete(file);
  }

  @Override
  public InputStream open(String jobId, String sha256, long offset) throws IOException {
    try {
      return client.getObject(request ->
          request
              .bucket(settings.bucket())
              .key(key(jobId, sha256))
              .range(offset == 0 ? null : "bytes=" + offset + "-"));
    } catch (NoSuchKeyException _) {
      throw new NoSuchFileException(key(jobId, sha256));
    } catch (SdkException e) {
      throw failure(e);
    }
  }

  @Override
  public void deleteJob(String jobId) throws IOException {
    try {
      for (var object :
          client
              .listObjectsV2Paginator(
                  request -> request.bucket(settings.bucket()).prefix(key(jobId, "")))
              .contents()) {
        client.deleteObject(request -> request.bucket(settings.bucket()).key(object.key()));
      }
    } catch (SdkException e) {
      throw failure(e);
    }
  }

  @Override
  public Optional<String> signedUrl(String jobId, Artifact artifact, Duration lifetime) {
    return Optional.of(
        signer
            .presignGetObject(signed ->
                signed
                    .signatureDuration(lifetime)
                    .getObjectRequest(request ->
                        request
                            .bucket(settings.bucket())
                            .key(key(jobId, artifact.getSha256()))
                            .responseContentType(Artifacts.mediaType(artifact.getKind()))
                            .responseContentDisposition(Rest.disposition(artifact.getName()))))
            .url()
            .toString());
  }

  private String key(String jobId, String sha256) {
    return settings.prefix() + jobId + "/" + sha256;
  }

  private IOException failure(SdkException cause) {
    return new IOException(
        "cannot use the bucket " + settings.bucket() + ": " + ErrorText.of(cause));
  }

  @Override
  public void close() {
    signer.close();
    client.close();
  }
}
