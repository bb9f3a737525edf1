package dev.postern.controller.release;

import dev.postern.controller.admission.SecretSource;
import dev.postern.support.Addresses;
import dev.postern.support.config.Section;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * The "approvals" section.
 *
 * @param quota for all artifacts in the cluster, of which held ones come first
 * @param retention how long reports, and artifacts that are not held, stay readable
 * @param consolePort empty for no console; 0 for any free port
 * @param webhook its URL, which is often a secret
 * @param consoleUrl how the team reaches the console, for the webhook's message, for links and for
 *     the provider's sign-in
 */
public record ApprovalsConfig(
    long quota,
    Duration retention,
    Optional<Integer> consolePort,
    Optional<SecretSource> webhook,
    String consoleUrl) {
  public static ApprovalsConfig from(Section section, Path mountedSecrets) {
    section.only("quota", "retention", "consolePort", "consoleUrl", "webhook");
    return new ApprovalsConfig(
        section.bytes("quota", 5L << 30),
        section.duration("retention", Duration.ofDays(7)),
        Optional.of(section.number("consolePort", 0, 0, 65535)),
        SecretSource.from(section, "webhook", mountedSecrets),
        section.optionalText("consoleUrl").orElse(""));
  }

  /** Empty unless {@code consoleUrl} is a URL, and not some words for the webhook. */
  public Optional<URI> consoleAddress() {
    return Addresses.tryParseUrl(consoleUrl);
  }

  /** What the gateway is told. */
  String consoleLink() {
    return consoleAddress().map(URI::toString).orElse("");
  }

  /** For a runner that lasts one review. */
  public static ApprovalsConfig withoutConsole() {
    return new ApprovalsConfig(
        Long.MAX_VALUE, Duration.ofDays(7), Optional.empty(), Optional.empty(), "");
  }
}
