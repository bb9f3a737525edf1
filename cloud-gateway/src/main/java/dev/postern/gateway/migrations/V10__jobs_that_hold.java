package dev.postern.gateway.migrations;

import dev.postern.proto.Decision;
import dev.postern.proto.api.Job;
import dev.postern.support.database.Database;
import org.flywaydb.core.api.migration.BaseJavaMigration;
import org.flywaydb.core.api.migration.Context;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/** Finds the finished jobs that have a held artifact. */
public final class V10__jobs_that_hold extends BaseJavaMigration {
  @Override
  public void migrate(Context context) {
    // Flyway owns the connection and its transaction.
    try (Handle handle = Jdbi.create(context.getConnection()).open()) {
      handle
          .select("SELECT snapshot FROM jobs WHERE state = 'finished'")
          .setFetchSize(200)
          .mapTo(byte[].class)
          .withStream(all ->
              all.map(stored -> Database.decode(Job.parser(), stored))
                  .filter(job ->
                      job.getArtifactsList().stream()
                          .anyMatch(each -> each.getDecision() == Decision.DECISION_HELD))
                  .map(Job::getId)
                  .toList())
          .forEach(id -> handle.execute("UPDATE jobs SET holds = 1 WHERE id = ?", id));
    }
  }
}
