package dev.postern.gateway.jobs;

import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.changes.ChangeNotifier;
import dev.postern.gateway.webhooks.WebhookQueue;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Outcome;
import dev.postern.support.database.Database;
import dev.postern.support.storage.SecretBox;
import java.time.InstantSource;

/** Brings a database that was restored from a backup up to the present. */
public final class Recovery {
  private Recovery() {}

  public static void afterRestore(Database database, SecretBox secrets, InstantSource clock) {
    var notifier = new ChangeNotifier(database);
    var webhooks =
        new WebhookQueue(
            database, new Tenants(database, secrets, notifier, clock), notifier, clock);
    var store = new JobStore(database, secrets, notifier, webhooks, (_, _) -> {});
    database.write(handle -> {
      handle.execute("UPDATE runners SET stream = ''");
      // People may have signed out since.
      handle.execute("DELETE FROM sign_ins");
      handle.execute("DELETE FROM provider_sign_ins");
      // A review can run twice with no harm. A fix may have been pushed since, and a session has
      // had steps.
      for (StoredJob stored : store.unfinished()) {
        if (stored.job().getKindValue() != 0) {
          store.update(
              stored,
              stored.fenced(
                  Transitions.ended(
                      stored.job(),
                      Outcome.OUTCOME_ERROR,
                      FailureClass.FAILURE_CLASS_RUNNER_LOST,
                      "The gateway was restored from a backup in which this job had not ended, so what became of it is not known.",
                      clock.instant())));
        }
      }
    });
  }
}
