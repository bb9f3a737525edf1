package dev.postern.controller.jobs;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.postern.controller.admission.Profile;
import dev.postern.proto.Service;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.sandbox.AssignedSecrets;
import java.util.List;
import java.util.stream.Stream;

/**
 * Remembers the runtime and the services that a repository's last job needed, so that the next
 * job's first sandbox has them. A wrong guess costs only time: the agent starts no service before
 * it has compared them with the checkout's, and then asks for another sandbox.
 */
public final class ExpectedSandboxes {
  private static final int MAX_REPOSITORIES = 1000;

  /** A profile that has changed is another key, so nothing outlives what the profile allowed. */
  private record Key(Profile profile, String repository, String directory, String runtime) {
    static Key of(Profile profile, Assignment job) {
      return new Key(
          profile,
          job.hasSnapshot()
              ? "upload of " + job.getSnapshot().getRepository()
              : job.getGit().getUrl(),
          job.getSettings().getDirectory(),
          job.getSettings().getRuntime());
    }
  }

  private record Needs(String runtime, List<Service> services) {}

  private final Cache<Key, Needs> known =
      CacheBuilder.newBuilder().maximumSize(MAX_REPOSITORIES).build();

  /** For a sandbox that a checkout asked for, once the cluster has shown that it takes its pod. */
  void remember(Profile profile, Assignment started) {
    if (namesASecret(started)) {
      known.invalidate(Key.of(profile, started));
    } else {
      known.put(
          Key.of(profile, started), new Needs(started.getRuntime(), started.getServicesList()));
    }
  }

  /** One job's secret must not be in another job's sandbox, even unused. */
  private static boolean namesASecret(Assignment job) {
    List<String> secrets =
        AssignedSecrets.all(job).stream().filter(each -> !each.isEmpty()).toList();
    return job.getServicesList().stream()
        .flatMap(service ->
            Stream.of(
                service.getEnvMap().values(),
                service.getEntrypointList(),
                service.getCommandList()))
        .flatMap(values -> values.stream())
        .anyMatch(value -> secrets.stream().anyMatch(value::contains));
  }

  Assignment addTo(Assignment job, Profile profile) {
    Needs needs = known.getIfPresent(Key.of(profile, job));
    return needs == null
        ? job
        : job.toBuilder().setRuntime(needs.runtime()).addAllServices(needs.services()).build();
  }
}
