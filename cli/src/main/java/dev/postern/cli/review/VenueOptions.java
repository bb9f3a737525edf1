package dev.postern.cli.review;

import static java.util.Objects.requireNonNullElse;

import dev.postern.cli.client.GatewayClient;
import dev.postern.cli.client.GatewayOptions;
import dev.postern.support.InvalidInputException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say where jobs run. */
final class VenueOptions {
  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "A release policy, or a preset: open (the default), standard or strict.")
  private @Nullable String policy;

  @Mixin private final GatewayOptions gateway = new GatewayOptions();

  @Option(
      names = "--pool",
      paramLabel = "NAME",
      description = "The gateway's pool of runners; \"default\" if not given.")
  private String pool = "";

  /** {@code capacity} and {@code timeout} are for a runner on this machine. */
  Venue venue(int capacity, Optional<Duration> timeout) {
    Optional<GatewayClient> remote = gateway.remote();
    if (remote.isPresent() && policy != null) {
      throw new InvalidInputException(
          "--policy is for a review on this machine; through a gateway, the runner's own policy decides");
    }
    if (remote.isEmpty() && !pool.isEmpty()) {
      throw new InvalidInputException("--pool needs --gateway");
    }
    return remote.isPresent()
        ? new Venue.Remote(remote.get(), pool)
        : new LocalVenue(requireNonNullElse(policy, "open"), capacity, timeout);
  }
}
