package dev.postern.controller.sandbox.kubernetes;

import dev.postern.controller.admission.Profile;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.support.config.Section;
import io.fabric8.kubernetes.api.model.Pod;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** A Kubernetes runner's settings, with one profile "p". */
record Fixtures(KubernetesConfig config, Profile profile) {
  static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");

  static Fixtures of(String settings) {
    Section file =
        Section.parse(
            "runner.conf",
            """
            kubernetes { namespace = test, agentImage = a, browserImage = b, runtimes.node = n, proxy = "127.0.0.1:3128", labels.own = runner }
            profiles.p.repositories = ["https://git.corp.example/*"]
            """
                + settings,
            Path.of(""));
    KubernetesConfig config =
        KubernetesConfig.from(file.section("kubernetes"), file.section("profiles"));
    return new Fixtures(
        config,
        Profile.from("p", file.section("profiles").section("p"), Path.of(""), config.runtimes()));
  }

  SandboxDriver.Request request(String name) {
    return new SandboxDriver.Request(name, profile, "node", NOW, NOW.plusSeconds(60));
  }

  Pod pod() {
    return new SandboxPods(config, "runner", "ca", List.of()).podFor(request("a"), NOW);
  }
}
