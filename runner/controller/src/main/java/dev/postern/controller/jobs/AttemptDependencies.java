package dev.postern.controller.jobs;

import dev.postern.controller.admission.Admission;
import dev.postern.controller.admission.HourlyQuotas;
import dev.postern.controller.cache.Caches;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.model.ModelConfig;
import dev.postern.controller.release.ReleaseGate;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.controller.warm.WarmPool;
import dev.postern.support.pki.Identity;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;

/** What every attempt works with. {@code identity} is the controller's, for dialling agents. */
public record AttemptDependencies(
    AttemptStore store,
    Admission admission,
    HourlyQuotas allowances,
    ReleaseGate gate,
    GatewayLink gateway,
    SandboxDriver driver,
    Caches caches,
    WarmPool pool,
    OpenSessions sessions,
    Optional<ModelConfig> model,
    Identity identity,
    MeterRegistry meters,
    ProcessContext host) {}
