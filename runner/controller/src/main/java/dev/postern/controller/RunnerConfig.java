package dev.postern.controller;

import com.google.common.net.HostAndPort;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.cache.CacheConfig;
import dev.postern.controller.console.ConsoleConfig;
import dev.postern.controller.model.ModelConfig;
import dev.postern.controller.policy.PolicyOrigin;
import dev.postern.controller.release.ApprovalsConfig;
import dev.postern.controller.sandbox.DriverConfig;
import dev.postern.controller.sandbox.kubernetes.KubernetesConfig;
import dev.postern.controller.sandbox.local.LocalConfig;
import dev.postern.controller.tunnel.TunnelConfig;
import dev.postern.support.Addresses;
import dev.postern.support.backup.BackupSchedule;
import dev.postern.support.config.Section;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The settings of conf/runner.conf. */
public record RunnerConfig(
    TunnelConfig tunnel,
    String pool,
    Path data,
    int capacity,
    PolicyOrigin policy,
    List<Profile> profiles,
    DriverConfig driver,
    ApprovalsConfig approvals,
    ConsoleConfig console,
    Optional<HostAndPort> metricsListen,
    CacheConfig cache,
    int sharedWarm,
    Optional<ModelConfig> model,
    Optional<BackupSchedule> backups) {

  private enum DriverKind {
    KUBERNETES,
    LOCAL
  }

  public static RunnerConfig from(Section file, Optional<Path> data, Path defaultData) {
    file.only(
        "gateway",
        "pool",
        "tunnel",
        "data",
        "driver",
        "capacity",
        "policy",
        "policyBaseline",
        "approvals",
        "console",
        "cache",
        "warm",
        "model",
        "backup",
        "metricsListen",
        "secretsDirectory",
        "profiles",
        "kubernetes",
        "local");
    Path secrets = file.path("secretsDirectory").orElse(Path.of("/etc/postern/secrets"));
    Section profiles = file.section("profiles");
    DriverConfig driver =
        switch (file.choice("driver", DriverKind.class)
            .orElseThrow(() -> file.problem("driver", "is required: kubernetes or local"))) {
          case KUBERNETES -> KubernetesConfig.from(file.section("kubernetes"), profiles);
          case LOCAL -> {
            LocalConfig.refuseWhatNeedsPods(profiles);
            yield LocalConfig.from(file.section("local"));
          }
        };
    PolicyOrigin policy =
        PolicyOrigin.of(
            file.optionalText("policy").orElse("standard"),
            file.path("policy").orElse(Path.of("standard")));
    HostAndPort gateway =
        file.parsed("gateway", Addresses::parse)
            .orElseThrow(() ->
                file.problem("gateway", "is required: the HOST:PORT of the gateway's tunnel"));
    ApprovalsConfig approvals = ApprovalsConfig.from(file.section("approvals"), secrets);
    return new RunnerConfig(
        TunnelConfig.from(gateway, file.section("tunnel"), secrets),
        file.optionalText("pool").orElse("default"),
        data.or(() -> file.path("data")).orElse(defaultData),
        file.number("capacity", 4, 1, 1000),
        file.path("policyBaseline").map(policy::extending).orElse(policy),
        profiles.keys().stream()
            .map(name -> Profile.from(name, profiles.section(name), secrets, driver.runtimes()))
            .toList(),
        driver,
        approvals,
        ConsoleConfig.from(file.section("console"), approvals.consoleAddress(), secrets),
        file.parsed("metricsListen", Addresses::parse),
        CacheConfig.from(file.section("cache"), secrets),
        file.section("warm").only("size").number("size", 1, 0, 100),
        ModelConfig.from(file.section("model"), secrets),
        BackupSchedule.from(file.section("backup").only("directory", "every", "keep")));
  }
}
