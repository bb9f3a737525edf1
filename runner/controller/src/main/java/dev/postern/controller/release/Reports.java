package dev.postern.controller.release;

import com.google.errorprone.annotations.CompileTimeConstant;
import dev.postern.document.Times;
import dev.postern.proto.api.Job;
import dev.postern.support.database.Database;
import dev.postern.support.storage.SecretBox;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Each finished attempt as it was before the policy cut it down. Only the console reads these. */
public final class Reports {
  private final Database database;
  private final SecretBox secrets;

  Reports(Database database, SecretBox secrets) {
    this.database = database;
    this.secrets = secrets;
  }

  void save(Job job) {
    database.update(
        "INSERT OR REPLACE INTO reports (job_id, number, finished_at, sealed) VALUES (?, ?, ?, ?)",
        job.getId(),
        job.getAttempt(),
        Times.toInstant(job.getFinishedAt()).toEpochMilli(),
        secrets.seal(job.toByteArray(), job.getId()));
  }

  /** The job's latest attempt on this runner. */
  public Optional<Job> find(String job) {
    return select("job_id = ? ORDER BY number DESC LIMIT 1", job).stream().findFirst();
  }

  /** Newest first. */
  public List<Job> before(long millis, int count) {
    return select("finished_at < ? ORDER BY finished_at DESC LIMIT ?", millis, count);
  }

  /** A report outlasts its retention while an approver may still need it. */
  void deleteBefore(Instant oldest) {
    database.update(
        "DELETE FROM reports WHERE finished_at < ? AND job_id NOT IN (SELECT job_id FROM items WHERE standing = 'HELD')",
        oldest.toEpochMilli());
  }

  private List<Job> select(@CompileTimeConstant String condition, Object... values) {
    return database
        .select("SELECT job_id, sealed FROM reports WHERE " + condition, values)
        .list((row, _) ->
            Database.decode(
                Job.parser(), secrets.open(row.getBytes("sealed"), row.getString("job_id"))));
  }
}
