package dev.postern.gateway.jobs;

import com.google.errorprone.annotations.CompileTimeConstant;
import dev.postern.support.database.Database;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The SQL of check runs: which job each shows, and which GitHub has still to be told of. */
public record CheckStore(Database database) {
  /** Longer than one update's calls. If the replica dies, the run is due again after this. */
  private static final Duration CLAIM = Duration.ofMinutes(2);

  /** What a run is for. {@code repository} is OWNER/NAME, and {@code pull} 0 for a merge group. */
  public record Subject(
      long installation, String repository, String defaultBranch, long pull, String commit) {}

  /** A check run that is behind its job. {@code tries} counts this one. */
  public record Due(
      String jobId,
      String tenant,
      long installation,
      String repository,
      String defaultBranch,
      long runId,
      int behind,
      String shown,
      int tries) {}

  /** Returns false, and does nothing, if the job has one. */
  public boolean add(String jobId, Subject subject) {
    return database.transaction(handle -> {
      handle.execute(
          "INSERT INTO github_installations (id) VALUES (?) ON CONFLICT DO NOTHING",
          subject.installation());
      return handle.execute(
              "INSERT INTO check_runs (job_id, installation, repository, default_branch, pull, head) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
              jobId,
              subject.installation(),
              subject.repository(),
              subject.defaultBranch(),
              subject.pull(),
              subject.commit())
          == 1;
    });
  }

  /** A rerun of a pull request's review is shown there too. */
  void copy(String fromJob, String toJob) {
    database.update(
        "INSERT INTO check_runs (job_id, installation, repository, default_branch, pull, head)"
            + " SELECT ?, installation, repository, default_branch, pull, head FROM check_runs WHERE job_id = ? ON CONFLICT DO NOTHING",
        toJob,
        fromJob);
  }

  void jobChanged(String jobId) {
    database.update("UPDATE check_runs SET behind = behind + 1 WHERE job_id = ?", jobId);
  }

  /** For the commit's reruns, which copy it. */
  public void setDefaultBranch(String repository, String commit, String branch) {
    database.update(
        "UPDATE check_runs SET default_branch = ? WHERE repository = ? AND head = ? AND default_branch <> ?",
        branch,
        repository,
        commit,
        branch);
  }

  /** Those of the pull request, whatever their commit, or of the merge group. */
  public List<String> unfinishedOf(String tenant, Subject subject) {
    return jobs(
        "pull = ? AND (pull > 0 OR head = ?) AND state <> 'finished' ORDER BY job_id",
        tenant,
        subject.repository(),
        subject.pull(),
        subject.commit());
  }

  /** Newest first. */
  public List<String> jobsOn(String tenant, String repository, String commit) {
    return jobs("head = ? ORDER BY position DESC", tenant, repository, commit);
  }

  /** The first two values are the tenant and the repository. */
  private List<String> jobs(@CompileTimeConstant String condition, Object... values) {
    return database
        .select(
            "SELECT job_id FROM check_runs JOIN jobs ON jobs.id = job_id WHERE tenant = ? AND check_runs.repository = ? AND "
                + condition,
            values)
        .list(String.class);
  }

  /**
   * Takes the installation's turn, which lasts until {@link #nextCallAt}. Verdicts come before
   * progress, and wait for no pause between updates.
   */
  public Optional<Due> claim(Instant now) {
    return database.transaction(handle -> {
      Optional<Due> due =
          database
              .select(
                  """
                  SELECT check_runs.*, jobs.tenant FROM check_runs
                  JOIN github_installations ON github_installations.id = installation JOIN jobs ON jobs.id = job_id
                  WHERE behind > 0 AND next_at <= ? AND (due_at <= ? OR (state = 'finished' AND tries = 0))
                  ORDER BY state = 'finished' DESC, position LIMIT 1\
                  """,
                  now.toEpochMilli(),
                  now.toEpochMilli())
              .find((row, _) ->
                  new Due(
                      row.getString("job_id"),
                      row.getString("tenant"),
                      row.getLong("installation"),
                      row.getString("repository"),
                      row.getString("default_branch"),
                      row.getLong("run_id"),
                      row.getInt("behind"),
                      row.getString("shown"),
                      row.getInt("tries") + 1));
      return due.filter(found ->
          handle.execute(
                      "UPDATE github_installations SET next_at = ? WHERE id = ? AND next_at <= ?",
                      now.plus(CLAIM).toEpochMilli(),
                      found.installation(),
                      now.toEpochMilli())
                  == 1
              && handle.execute(
                      "UPDATE check_runs SET tries = tries + 1 WHERE job_id = ?", found.jobId())
                  == 1);
    });
  }

  public void shown(Due due, long runId, String digest, Instant nextProgress) {
    database.update(
        "UPDATE check_runs SET run_id = ?, shown = ?, behind = behind - ?, tries = 0, due_at = ? WHERE job_id = ?",
        runId,
        digest,
        due.behind(),
        nextProgress.toEpochMilli(),
        due.jobId());
  }

  public void retryAt(Due due, Instant time) {
    database.update(
        "UPDATE check_runs SET due_at = ? WHERE job_id = ?", time.toEpochMilli(), due.jobId());
  }

  /** Stops updating the run until its job changes again. */
  public void giveUp(Due due) {
    database.update(
        "UPDATE check_runs SET behind = behind - ? WHERE job_id = ?", due.behind(), due.jobId());
  }

  public void nextCallAt(long installation, Instant time) {
    database.update(
        "UPDATE github_installations SET next_at = ? WHERE id = ?",
        time.toEpochMilli(),
        installation);
  }

  public int behind() {
    return database.select("SELECT count(*) FROM check_runs WHERE behind > 0").one(Integer.class);
  }

  /** When the job ended whose verdict has waited longest for GitHub. */
  public Optional<Instant> oldestVerdictBehind() {
    return database
        .select(
            "SELECT finished_at FROM check_runs JOIN jobs ON jobs.id = job_id WHERE behind > 0 AND finished_at IS NOT NULL ORDER BY finished_at LIMIT 1")
        .find(Long.class)
        .map(Instant::ofEpochMilli);
  }
}
