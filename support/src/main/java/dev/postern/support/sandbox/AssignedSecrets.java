package dev.postern.support.sandbox;

import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.ClientCertificate;
import dev.postern.proto.agent.Registry;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Which parts of an assignment are secret, and from whom. */
public final class AssignedSecrets {
  private AssignedSecrets() {}

  /**
   * Those that the application knows, and so could show. A file that is not text is known by its
   * base64.
   */
  public static List<String> ofApplication(Assignment assignment) {
    return Stream.of(
            assignment.getSecretsMap().values().stream(),
            assignment.getCallerSecretsMap().values().stream(),
            assignment.getSecretFilesMap().values().stream()
                .map(file ->
                    file.isValidUtf8()
                        ? file.toStringUtf8()
                        : Base64.getEncoder().encodeToString(file.toByteArray())))
        .flatMap(Function.identity())
        .toList();
  }

  /** All that the gate must mask. */
  public static List<String> all(Assignment assignment) {
    return Stream.of(
            ofApplication(assignment).stream(),
            assignment.getClientCertificatesList().stream().map(ClientCertificate::getKey),
            assignment.getRegistries().getAllFields().values().stream()
                .map(registry -> ((Registry) registry).getSecret()),
            Stream.of(
                assignment.getGitCredentials().getToken(),
                assignment.getGitCredentials().getSshKey()))
        .flatMap(Function.identity())
        .toList();
  }

  /** Without all that the application could read or use. */
  public static Assignment withheld(Assignment assignment) {
    Assignment.Builder bare =
        forAgent(assignment).toBuilder()
            .clearSecrets()
            .clearCallerSecrets()
            .clearSecretFiles()
            .clearClientCertificates();
    if (bare.hasPackages()) {
      bare.getPackagesBuilder().clearGrantWithSecrets();
    }
    return bare.build();
  }

  /** Without the registries' credentials, which only the package gateway uses. */
  public static Assignment forAgent(Assignment assignment) {
    Assignment.Builder sent = assignment.toBuilder();
    assignment
        .getRegistries()
        .getAllFields()
        .forEach((field, registry) ->
            sent.getRegistriesBuilder()
                .setField(
                    field, Registry.newBuilder().setUrl(((Registry) registry).getUrl()).build()));
    return sent.build();
  }
}
