package dev.postern.support.job;

import static java.util.Objects.requireNonNullElse;

import dev.postern.document.Violation;
import dev.postern.proto.Auth;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Settings;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a job for a deployed preview must satisfy. */
public final class PreviewRules {
  /**
   * No user name, query or fragment, since the address is stored and shown, and they may hold a
   * secret.
   */
  private static final Pattern URL =
      Pattern.compile(
          "(?i)https?://(?:\\w[\\w.-]{0,252}|\\[[\\p{XDigit}:]{2,45}])(?::(\\d{1,5}))?(?:/[\\w./~%+@=,:-]{0,1000})?");

  private PreviewRules() {}

  /** What is wrong with a preview's address. It never repeats the address. */
  public static Optional<String> problemWith(String url) {
    if (!url.matches("(?is)https?://.*")) {
      return Optional.of("must start with https:// or http://");
    }
    Matcher parts = URL.matcher(url);
    return parts.matches()
            && Integer.parseInt(requireNonNullElse(parts.group(1), "0")) <= SettingsRules.MAX_PORT
        ? Optional.empty()
        : Optional.of(
            "must be an address such as https://pr-12.preview.corp.example, with no user name, query or fragment; give credentials in auth");
  }

  static void check(JobSpec spec, Rules rules) {
    problemWith(spec.getSource().getPreview().getUrl())
        .ifPresent(problem -> rules.add(new Violation("source.preview.url", problem)));
    Settings settings = spec.getSettings();
    String needsSource = "needs the application's source, and a deployed preview has none";
    rules.require(!spec.hasSession(), "session", needsSource);
    rules.require(!ProjectFile.hasTests(settings), "settings.tests", needsSource);
    rules.require(
        ProjectFile.logins(settings).noneMatch(Auth::hasCommand), "a login's command", needsSource);
  }
}
