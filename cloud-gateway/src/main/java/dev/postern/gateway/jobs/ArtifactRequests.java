package dev.postern.gateway.jobs;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Labels;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.Tenants;
import dev.postern.proto.Artifact;
import dev.postern.proto.Decision;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.RequestArtifactsRequest;
import dev.postern.proto.tunnel.ReleaseRequest;
import dev.postern.support.Ids;
import dev.postern.support.Statuses;
import dev.postern.support.job.Reasons;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Set;

/**
 * Callers' requests for held artifacts. The gateway only passes them on: the runner's approvers
 * decide.
 */
public record ArtifactRequests(JobStore store, Jobs jobs, Tenants tenants, InstantSource clock) {
  private static final int PER_CALLER = 100;
  private static final int PER_TENANT = 1000;

  public Job request(Caller caller, RequestArtifactsRequest request) {
    if (request.getArtifactsCount() == 0 || request.getArtifactsCount() > PER_CALLER) {
      throw new InvalidInputException(
          request.getArtifactsCount() == 0
              ? "choose at least one artifact"
              : "ask for at most " + PER_CALLER + " artifacts at once");
    }
    String reason = Reasons.checked(request.getReason());
    return jobs.show(
        caller,
        store.transaction(() -> {
          tenants.lock(caller.tenant());
          StoredJob stored =
              Jobs.owned(caller, Scope.SCOPE_ARTIFACTS, store.lock(request.getJobId()));
          request.getArtifactsList().forEach(id -> requireHeld(stored.job(), id));
          Set<String> fresh =
              Sets.difference(
                  ImmutableSet.copyOf(request.getArtifactsList()),
                  store.requests().askedBy(caller, request.getJobId()));
          if (fresh.isEmpty()) {
            return stored;
          }
          requireRoom(caller, fresh.size());
          store
              .requests()
              .insert(
                  caller,
                  ReleaseRequest.newBuilder()
                      .setId(Ids.next())
                      .setJobId(request.getJobId())
                      .addAllArtifacts(fresh)
                      .setRequester(
                          caller.subject().isEmpty()
                              ? caller.tenant() + "/" + caller.name()
                              : caller.name())
                      .setSubject(caller.subject())
                      .setReason(reason)
                      .build(),
                  clock.instant());
          StoredJob asked = stored.with(Transitions.requested(stored.job(), fresh));
          store.update(stored, asked);
          store.notifier().tenantChanged(caller.tenant());
          return asked;
        }));
  }

  private static void requireHeld(Job job, String id) {
    Artifact artifact =
        job.getArtifactsList().stream()
            .filter(each -> each.getId().equals(id))
            .findFirst()
            .orElseThrow(() ->
                Statuses.notFound(
                    "the job has no artifact with the id " + Ascii.truncate(id, 100, "…")));
    if (artifact.getDecision() != Decision.DECISION_HELD) {
      throw Statuses.failedPrecondition(
          "the artifact "
              + id
              + " is "
              + Labels.of(artifact.getDecision())
              + ", and only a held one can be asked for");
    }
  }

  private void requireRoom(Caller caller, int count) {
    Instant start = clock.instant().minus(Duration.ofHours(1));
    if (store.requests().countSince(start, caller.tenant(), caller.id()) + count > PER_CALLER) {
      throw Statuses.exhausted("one caller may ask for " + PER_CALLER + " artifacts in an hour");
    }
    if (store.requests().countSince(start, caller.tenant(), "") + count > PER_TENANT) {
      throw Statuses.exhausted("a tenant may ask for " + PER_TENANT + " artifacts in an hour");
    }
  }
}
