package dev.postern.controller.jobs;

import dev.postern.proto.state.AttemptState;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.support.database.Database;
import dev.postern.support.storage.SecretBox;
import java.util.List;

/** Unfinished attempts, encrypted, since each holds its job's secrets. */
public final class AttemptStore {
  private final Database database;
  private final SecretBox secrets;

  public AttemptStore(Database database, SecretBox secrets) {
    this.database = database;
    this.secrets = secrets;
  }

  /** Runs the work, and all that it stores or releases, as one transaction. */
  void inTransaction(Runnable work) {
    database.write(_ -> work.run());
  }

  void save(AttemptState state) {
    AttemptId attempt = state.getOffer().getAttempt();
    database.write(handle ->
        handle.execute(
            "INSERT OR REPLACE INTO attempts (job_id, number, sealed) VALUES (?, ?, ?)",
            attempt.getJobId(),
            attempt.getNumber(),
            secrets.seal(state.toByteArray(), attempt.getJobId())));
  }

  void delete(AttemptId attempt) {
    database.write(handle ->
        handle.execute(
            "DELETE FROM attempts WHERE job_id = ? AND number = ?",
            attempt.getJobId(),
            attempt.getNumber()));
  }

  List<AttemptState> all() {
    return database.read(handle ->
        handle
            .select("SELECT job_id, sealed FROM attempts")
            .map((row, _) ->
                Database.decode(
                    AttemptState.parser(),
                    secrets.open(row.getBytes("sealed"), row.getString("job_id"))))
            .list());
  }
}
