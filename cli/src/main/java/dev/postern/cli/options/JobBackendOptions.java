package dev.postern.cli.options;

import static java.util.Objects.requireNonNullElse;

import dev.postern.cli.local.IsolationOption;
import dev.postern.cli.local.LocalGateway;
import dev.postern.client.GatewayClient;
import dev.postern.controller.model.ModelConfig;
import dev.postern.document.InvalidInputException;
import dev.postern.support.config.Section;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say where jobs run. */
public final class JobBackendOptions {
  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "A release policy, or a preset: open (the default), standard or strict.")
  private @Nullable String policy;

  @Option(
      names = "--model",
      paramLabel = "FILE",
      description =
          "A HOCON file with the model for requirements that have no steps, and for instructions.")
  private @Nullable Path model;

  @Mixin private final IsolationOption isolation = new IsolationOption();
  @Mixin private final GatewayOptions gateway = new GatewayOptions();
  @Mixin private final SigningOption signing = new SigningOption();

  @Option(
      names = "--pool",
      paramLabel = "NAME",
      description = "The gateway's pool of runners; \"default\" if not given.")
  private String pool = "";

  /** {@code capacity} and {@code timeout} are for a runner on this machine. */
  public JobBackend backend(int capacity, Optional<Duration> timeout) {
    if (isRemote() && isolation.isOff()) {
      throw new InvalidInputException(
          "--no-isolation is for a job on this machine; through a gateway, the runner's own settings decide");
    }
    return selected(capacity, timeout);
  }

  /** This machine, whatever --gateway says. */
  public JobBackend localBackend(Optional<Duration> timeout) {
    return new LocalJobBackend("open", Optional.empty(), 1, timeout, isolation);
  }

  public JobBackend selected(int capacity, Optional<Duration> timeout) {
    Optional<GatewayClient> remote = signing.remote(gateway);
    if (remote.isPresent() && policy != null) {
      throw new InvalidInputException(
          "--policy is for a review on this machine; through a gateway, the runner's own policy decides");
    }
    if (remote.isPresent() && model != null) {
      throw new InvalidInputException(
          "--model is for a job on this machine; through a gateway, the runner's own model is used");
    }
    if (remote.isEmpty() && !pool.isEmpty()) {
      throw new InvalidInputException("--pool needs --gateway");
    }
    return remote.isPresent()
        ? new JobBackend.Existing(remote.get(), pool, Optional.empty())
        : new LocalJobBackend(
            requireNonNullElse(policy, "open"),
            Optional.ofNullable(model).map(JobBackendOptions::readModel),
            capacity,
            timeout,
            isolation);
  }

  public boolean isRemote() {
    return gateway.remote().isPresent();
  }

  /** The file holds the section "model" of runner.conf, or only what is inside it. */
  private static ModelConfig readModel(Path file) {
    Section whole = Section.read(file);
    return ModelConfig.from(
            whole.has("model") ? whole.section("model") : whole,
            file.toAbsolutePath().resolveSibling(""))
        .orElseThrow(() -> new InvalidInputException(file + ": it names no model"));
  }

  /** The backend that runs a session, since only its runner has the session's edits. */
  public JobBackend backendOf(String session) throws IOException {
    Optional<GatewayClient> remote = signing.remote(gateway);
    if (remote.isPresent()) {
      return new JobBackend.Existing(
          remote.get(), remote.get().get(session).getPool(), Optional.empty());
    }
    LocalGateway local = LocalGateway.start();
    try {
      GatewayClient client = local.client();
      return new JobBackend.Existing(client, client.get(session).getPool(), Optional.of(local));
    } catch (IOException | RuntimeException e) {
      local.close();
      throw e;
    }
  }
}
