package dev.postern.gateway.dashboard;

import com.google.common.net.HostAndPort;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Json;
import dev.postern.support.Addresses;
import dev.postern.support.ShellWords;
import dev.postern.support.config.Section;
import dev.postern.support.job.RepositoryPattern;
import dev.postern.support.storage.Digests;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The "runners" section of gateway.conf: what goes in the command that installs one.
 *
 * @param gateway the tunnel as runners reach it
 */
public record RunnerInstall(
    Optional<HostAndPort> gateway, String registry, String chart, Optional<String> architecture) {
  /** The commands travel in a URL. */
  private static final int LONGEST = 2000;

  /** What whoever adds a runner chose. */
  record Choices(
      String pool,
      String gateway,
      String registry,
      String pullSecret,
      List<String> repositories,
      boolean gitTokens,
      boolean settings) {
    /** Each value then means the same to Helm's own parser as it says. */
    Choices {
      checked("the gateway's address", gateway, Addresses::parse);
      if (!(gateway + "/" + registry).matches("[\\w.:\\[\\]-]+/[\\w.:/-]+")) {
        throw new InvalidInputException(
            "the gateway's address and the registry must be such as gateway.example.com:8443 and registry.example/postern");
      }
      if (!pullSecret.matches("[a-z0-9.-]{0,253}")) {
        throw new InvalidInputException("the pull secret must be the name of a Secret");
      }
      if (repositories.isEmpty()) {
        throw new InvalidInputException("name at least one repository");
      }
      if (String.join(" ", repositories).length() + gateway.length() + registry.length()
          > LONGEST) {
        throw new InvalidInputException(
            "the repositories may have about "
                + LONGEST
                + " characters here; add the others in the runner's values");
      }
      repositories.forEach(pattern -> checked("a repository", pattern, RepositoryPattern::parse));
    }

    private static void checked(String what, String text, Function<String, ?> parser) {
      try {
        var _ = parser.apply(text);
      } catch (InvalidInputException e) {
        throw new InvalidInputException(what + " " + e.getMessage());
      }
    }
  }

  public static RunnerInstall from(Section section) {
    section.only("gateway", "registry", "chart", "architecture");
    return new RunnerInstall(
        section.parsed("gateway", Addresses::parse),
        section.optionalText("registry").orElse(""),
        section.optionalText("chart").orElse("helm/postern-runner"),
        section.optionalText("architecture"));
  }

  /** The token goes in a Secret, since Helm keeps every value in its history. */
  String command(Choices choices, String token) {
    Map<String, Object> profile = new HashMap<>(Map.of("repositories", choices.repositories()));
    if (choices.gitTokens()) {
      profile.put("git", Map.of("fromGateway", true));
    }
    if (choices.settings()) {
      profile.put("allow", Map.of("commands", true, "variables", true));
    }
    // Named for the token, so that a second try does not meet the first one's Secret.
    String secret = "enrolment-" + Digests.of(token).substring(0, 8);
    return String.join(
        "\n",
        "kubectl create namespace postern --dry-run=client --output=yaml | kubectl apply --filename=-",
        "kubectl create secret generic "
            + secret
            + " --namespace postern \\\n  --from-literal=token="
            + ShellWords.quote(token),
        String.join(
            " \\\n  ",
            "helm install runner "
                + ShellWords.quote(chart)
                + " --namespace postern --create-namespace --wait",
            "--set-string gateway=" + ShellWords.quote(choices.gateway()),
            "--set-string pool=" + ShellWords.quote(choices.pool()),
            "--set-string image.registry="
                + ShellWords.quote(choices.registry())
                + (choices.pullSecret().isEmpty()
                    ? ""
                    : " --set-string "
                        + ShellWords.quote("image.pullSecrets[0]=" + choices.pullSecret()))
                + architecture
                    .map(name -> " --set-string image.architecture=" + ShellWords.quote(name))
                    .orElse(""),
            "--set-json " + ShellWords.quote("profiles.default=" + Json.compact(profile)),
            "--set-string enrolment.existingSecret=" + secret));
  }
}
