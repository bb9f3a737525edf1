package dev.postern.gateway.github;

import dev.postern.gateway.access.GitHubAccounts;
import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.jobs.CheckStore;
import dev.postern.gateway.jobs.Jobs;
import java.io.Closeable;
import java.net.URI;
import java.time.InstantSource;

/** The App's parts, put together. */
public final class GitHubApp implements Closeable {
  private final GitHubApi api;
  private final Webhooks webhooks;
  private final CheckPublisher publisher;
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
    webhooks = new Webhooks(config, accounts, tenants, jobs, checks);
    publisher = new CheckPublisher(api, checks, jobs, publicUrl, clock);
    gitTokens = new GitTokens(config, api, accounts, clock);
  }

  public Webhooks webhooks() {
    return webhooks;
  }

  public CheckPublisher publisher() {
    return publisher;
  }

  public GitTokens gitTokens() {
    return gitTokens;
  }

  @Override
  public void close() {
    api.close();
  }
}
