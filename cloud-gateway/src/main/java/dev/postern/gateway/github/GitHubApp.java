package dev.postern.gateway.github;

import dev.postern.gateway.access.GitHubAccounts;
import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.jobs.CheckStore;
import dev.postern.gateway.jobs.Jobs;
import dev.postern.support.PeriodicTasks;
import io.javalin.config.RoutesConfig;
import java.io.Closeable;
import java.net.URI;
import java.time.Duration;
import java.time.InstantSource;

/** The App's parts, put together. */
public final class GitHubApp implements Closeable {
  private final GitHubApi api;
  private final Webhooks webhooks;
  private final CheckPublisher publisher;
  private final Candidates candidates;
  private final Redeliveries redeliveries;
  private final GitTokens gitTokens;

  public GitHubApp(
      GitHubConfig config,
      GitHubAccounts accounts,
      Tenants tenants,
      Jobs jobs,
      CheckStore checks,
      URI publicUrl,
      InstantSource clock) {
    api = new GitHubApi(config, clock);
    candidates = new Candidates(checks.database(), clock);
    Reviews reviews = new Reviews(config.web(), jobs, checks, candidates);
    webhooks = new Webhooks(config, accounts, tenants, checks.database(), reviews);
    publisher = new CheckPublisher(api, checks, jobs, reviews, publicUrl, clock);
    redeliveries = new Redeliveries(api, new RedeliveryStore(checks.database()), clock);
    gitTokens = new GitTokens(config, api, accounts, clock);
  }

  public void addTo(RoutesConfig routes) {
    webhooks.addTo(routes);
  }

  /** For once the webhook is served. */
  public void start(PeriodicTasks chores) {
    chores.everySlow(Duration.ofMillis(250), "update check runs", publisher::publishDue);
    chores.everySlow(
        Duration.ofSeconds(1), "ask GitHub for missed events", redeliveries::askForDue);
    chores.everySlow(
        Duration.ofHours(1), "forget closed pull requests", candidates::deleteLongClosed);
  }

  public GitTokens gitTokens() {
    return gitTokens;
  }

  @Override
  public void close() {
    api.close();
  }
}
