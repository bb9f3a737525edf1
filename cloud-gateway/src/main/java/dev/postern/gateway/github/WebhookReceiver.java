package dev.postern.gateway.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.hash.Hashing;
import dev.postern.document.InvalidInputException;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.GitHubAccounts;
import dev.postern.gateway.access.Tenants;
import dev.postern.support.Statuses;
import dev.postern.support.database.Database;
import dev.postern.support.http.Rest;
import dev.postern.support.storage.Digests;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import tools.jackson.core.JacksonException;

/**
 * Takes GitHub's events. It only writes to the database, so it answers well within GitHub's ten
 * seconds.
 */
record WebhookReceiver(
    GitHubConfig config,
    GitHubAccounts accounts,
    Tenants tenants,
    Database database,
    ReviewScheduler reviews) {

  void addTo(RoutesConfig routes) {
    routes.post("/v1/github/webhook", context -> context.result(receive(context) + "\n"));
  }

  /** The answer is for whoever reads the App's deliveries at GitHub. */
  private String receive(Context context) throws IOException {
    byte[] body = Rest.bytes(context);
    String expected =
        "sha256=" + Hashing.hmacSha256(config.webhookSecret().getBytes(UTF_8)).hashBytes(body);
    if (!MessageDigest.isEqual(
        expected.getBytes(UTF_8),
        requireNonNullElse(context.header("X-Hub-Signature-256"), "").getBytes(UTF_8))) {
      throw Statuses.unauthenticated("X-Hub-Signature-256 does not match github.webhookSecret");
    }
    try {
      return Event.read(
              config,
              requireNonNullElse(context.header("X-GitHub-Event"), ""),
              GitHubApi.JSON.readTree(body))
          .map(event -> take(event, body, Optional.ofNullable(context.header("X-GitHub-Delivery"))))
          .orElse("Nothing to do.");
    } catch (JacksonException | DateTimeParseException _) {
      throw new InvalidInputException("the body is not an event as GitHub writes them in JSON");
    }
  }

  private String take(Event event, byte[] body, Optional<String> delivery) {
    String account = event.repository().replaceFirst("/.*", "");
    Caller caller =
        Caller.gitHubApp(
            accounts
                .tenantOf(account)
                .orElseThrow(() ->
                    Statuses.failedPrecondition(
                        "the account belongs to no tenant; run: postern gateway github link "
                            + account
                            + " --tenant NAME")));
    return database.transaction(_ -> {
      // One event of a tenant at a time, on whichever replica.
      tenants.lock(caller.tenant());
      return switch (event) {
        // The delivery's id is not signed, so a repeat is known by its body.
        case Event.MergeCandidate candidate ->
            reviews.follow(caller, candidate, "github-" + Digests.of(body));
        case Event.Rerun rerun -> reviews.rerun(caller, rerun, delivery);
      };
    });
  }
}
