package dev.postern.agent.checkout;

import com.google.common.base.Splitter;
import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The files that say how a branch is reviewed and built. Whoever changes one can switch off a
 * check, or run code with a CI system's secrets.
 */
final class ControlFiles {
  /** A file's or a directory's name, at any depth, since many of these may lie anywhere. */
  private static final Pattern NAME =
      Pattern.compile(
          String.join(
              "|",
              "\\.(?:github|gitlab|gitea|forgejo|circleci|buildkite|woodpecker|tekton|teamcity|semaphore|jenkins|harness|azure-pipelines|azuredevops|pipelines|builds|ci)",
              "\\.?(?:postern|action|travis|woodpecker|appveyor|cirrus|codemagic|bitrise|buildkite|codefresh|bitbucket-pipelines|vsts-ci|prow|zuul)\\.ya?ml",
              "\\.?(?:azure-pipelines|buildspec|cloudbuild|gitlab-ci)(?:[._-].*)?\\.(?:ya?ml|json)",
              ".*\\.gitlab-ci\\.ya?ml",
              "\\.(?:drone|cirrus)\\.(?:ya?ml|star|jsonnet)",
              "\\.?zuul\\.d|bamboo-specs|codeowners",
              "jenkinsfile(?:[._-].*)?|.*\\.jenkinsfile"),
          Pattern.DOTALL);

  private ControlFiles() {}

  static boolean covers(String path) {
    return Splitter.on('/').splitToStream(folded(path)).anyMatch(NAME.asMatchPredicate());
  }

  /** One spelling for the paths that macOS or Windows would check out as the same file. */
  static String folded(String path) {
    return Normalizer.normalize(path, Normalizer.Form.NFKC)
        .toLowerCase(Locale.ROOT)
        .replace('\\', '/')
        .replaceAll("\\p{Cf}|(?<=[^/. ])[. ]++(?=/|$)", "");
  }
}
