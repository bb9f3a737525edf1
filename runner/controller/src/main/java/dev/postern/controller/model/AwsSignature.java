package dev.postern.controller.model;

import dev.postern.controller.context.ProcessContext;
import dev.postern.support.network.AwsAccess;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/**
 * Signs a request to Bedrock with the keys in the runner's variables, or else with its pod's own
 * identity.
 */
final class AwsSignature {
  /** By region. Each keeps its credentials until they are about to expire. */
  private static final Map<String, AwsCredentialsProvider> OWN = new ConcurrentHashMap<>();

  private AwsSignature() {}

  static Map<String, String> headers(
      ModelConfig config, byte[] body, ProcessContext host, List<X509Certificate> authorities)
      throws ModelFailure {
    try {
      AwsCredentials keys = keys(config, host.environment(), authorities);
      Map<String, String> headers = new HashMap<>();
      AwsV4HttpSigner.create()
          .sign(signing ->
              signing
                  .identity(keys)
                  .request(
                      SdkHttpRequest.builder().method(SdkHttpMethod.POST).uri(config.url()).build())
                  .payload(ContentStreamProvider.fromByteArrayUnsafe(body))
                  .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "bedrock")
                  .putProperty(AwsV4HttpSigner.REGION_NAME, config.region()))
          .request()
          .forEachHeader((name, values) -> headers.put(name, values.getFirst()));
      // The client sets these itself.
      headers.keySet().removeIf(name -> name.matches("(?i)host|content-length"));
      return headers;
    } catch (SdkException _) {
      throw new ModelFailure(
          "The runner has no AWS credentials for Bedrock; give its service account a role, or set model.key.");
    }
  }

  private static AwsCredentials keys(
      ModelConfig config, Map<String, String> environment, List<X509Certificate> authorities) {
    String id = environment.get("AWS_ACCESS_KEY_ID");
    String secret = environment.get("AWS_SECRET_ACCESS_KEY");
    String session = environment.get("AWS_SESSION_TOKEN");
    return id == null || secret == null
        ? OWN.computeIfAbsent(
                config.region(), new AwsAccess(environment, authorities)::ownCredentials)
            .resolveCredentials()
        : session == null
            ? AwsBasicCredentials.create(id, secret)
            : AwsSessionCredentials.create(id, secret, session);
  }
}
