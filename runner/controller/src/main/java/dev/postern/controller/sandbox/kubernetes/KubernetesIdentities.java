package dev.postern.controller.sandbox.kubernetes;

import static java.util.Objects.requireNonNullElse;

import dev.postern.controller.identity.Identities;
import dev.postern.controller.identity.Permission;
import dev.postern.controller.identity.Person;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.authentication.SelfSubjectReview;
import io.fabric8.kubernetes.api.model.authentication.SelfSubjectReviewBuilder;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectAccessReview;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.grpc.Status;
import java.util.Optional;
import java.util.Set;

/**
 * Asks the API server, with the person's own token, who they are and what they may do. Reviewing a
 * token on their behalf would need a cluster-wide permission, which the runner does not have.
 */
final class KubernetesIdentities implements Identities {
  private static final int UNAUTHORIZED = 401;

  private final Config own = Config.autoConfigure(null);
  private final Optional<String> runner;

  KubernetesIdentities(Optional<String> runner) {
    this.runner = runner;
  }

  @Override
  public Person identify(String token) {
    var user =
        ask(
                token,
                "/apis/authentication.k8s.io/v1/selfsubjectreviews",
                new SelfSubjectReviewBuilder().build(),
                SelfSubjectReview.class)
            .getStatus()
            .getUserInfo();
    return new Person(user.getUsername(), Optional.of(Set.copyOf(user.getGroups())));
  }

  @Override
  public boolean allows(String token, Permission permission) {
    String namespace = requireNonNullElse(own.getNamespace(), "default");
    var review = accessReview(namespace, permission.verb(), permission.resource());
    review.getSpec().getResourceAttributes().setGroup(Permission.GROUP);
    review.getSpec().getResourceAttributes().setName(runner.orElse(null));
    return ask(
            token,
            "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
            review,
            SelfSubjectAccessReview.class)
        .getStatus()
        .getAllowed();
  }

  /** {@code resource} is written as in a Role, so a slash and a subresource may follow. */
  static SelfSubjectAccessReview accessReview(String namespace, String verb, String resource) {
    return new SelfSubjectAccessReviewBuilder()
        .withNewSpec()
        .withNewResourceAttributes()
        .withNamespace(namespace)
        .withVerb(verb)
        .withResource(resource.replaceFirst("/.*", ""))
        .withSubresource(resource.replaceFirst("[^/]*/?", ""))
        .endResourceAttributes()
        .endSpec()
        .build();
  }

  private <T extends HasMetadata> T ask(String token, String path, T review, Class<T> type) {
    // From an empty configuration, so that the runner's own credentials can never stand in.
    Config theirs =
        new ConfigBuilder(Config.empty())
            .withMasterUrl(own.getMasterUrl())
            .withCaCertFile(own.getCaCertFile())
            .withCaCertData(own.getCaCertData())
            .withOauthToken(token)
            .withRequestRetryBackoffLimit(0)
            .build();
    try (KubernetesClient client = new KubernetesClientBuilder().withConfig(theirs).build()) {
      return client.getKubernetesSerialization().unmarshal(client.raw(path, "POST", review), type);
    } catch (KubernetesClientException e) {
      throw (e.getCode() == UNAUTHORIZED
              ? Status.UNAUTHENTICATED.withDescription(
                  "Kubernetes does not accept the token; it may have expired")
              : Status.UNAVAILABLE.withDescription(
                  "Kubernetes could not check the token (status " + e.getCode() + ")"))
          .asRuntimeException();
    }
  }
}
