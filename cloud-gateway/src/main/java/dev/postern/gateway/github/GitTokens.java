package dev.postern.gateway.github;

import com.google.common.base.Ascii;
import dev.postern.gateway.access.GitHubAccounts;
import dev.postern.proto.Source;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobKind;
import dev.postern.support.Statuses;
import io.grpc.Status;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Tokens with which a runner fetches one job's repository, or pushes its fix. */
public final class GitTokens {
  private final GitHubConfig config;
  private final GitHubApi api;
  private final GitHubAccounts accounts;
  private final InstantSource clock;

  /** By account, until when GitHub wants no call. */
  private final Map<String, Instant> paused = new ConcurrentHashMap<>();

  public GitTokens(
      GitHubConfig config, GitHubApi api, GitHubAccounts accounts, InstantSource clock) {
    this.config = config;
    this.api = api;
    this.accounts = accounts;
    this.clock = clock;
  }

  public String issue(String tenant, Job job, boolean toWrite) throws InterruptedException {
    String repository =
        Optional.of(job.getSource())
            .filter(Source::hasGit)
            .flatMap(source -> config.repositoryAt(source.getGit().getUrl()))
            .orElseThrow(() -> Statuses.denied("the repository is not one of " + config.web()));
    String account = Ascii.toLowerCase(repository.replaceFirst("/.*", ""));
    if (!accounts.tenantOf(account).equals(Optional.of(tenant))) {
      throw Statuses.denied("the GitHub account " + account + " is not linked to this tenant");
    }
    if (toWrite && job.getKind() != JobKind.JOB_KIND_FIX) {
      throw Statuses.denied("only a fix may write");
    }
    if (clock.instant().isBefore(paused.getOrDefault(account, Instant.MIN))) {
      throw Status.UNAVAILABLE
          .withDescription("GitHub's rate limit is reached")
          .asRuntimeException();
    }
    try {
      var grant =
          new GitHubApi.Grant(
              api.installationOf(repository), repository, "contents", toWrite ? "write" : "read");
      return toWrite ? api.newToken(grant) : api.recentToken(grant);
    } catch (GitHubFailure e) {
      paused.put(account, clock.instant().plus(e.pause));
      throw e.isRetryable() && e.status != HttpURLConnection.HTTP_UNAUTHORIZED
          ? Status.UNAVAILABLE.withDescription(e.getMessage()).asRuntimeException()
          : Statuses.denied(
              e.status == HttpURLConnection.HTTP_NOT_FOUND
                  ? "the GitHub App is not installed on " + repository
                  : String.valueOf(e.getMessage()));
    }
  }
}
