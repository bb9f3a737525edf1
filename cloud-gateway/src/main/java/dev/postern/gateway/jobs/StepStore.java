package dev.postern.gateway.jobs;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.primitives.Bytes;
import dev.postern.proto.Action;
import dev.postern.proto.Reply;
import dev.postern.proto.Signature;
import dev.postern.proto.api.Job;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Order;
import dev.postern.support.database.Database;
import dev.postern.support.storage.SecretBox;
import java.util.List;
import java.util.Optional;

/** The SQL of sessions' steps. Those of one job change only under that job's lock. */
public record StepStore(Database database, SecretBox secrets) {
  /** A step that a runner has still to answer. */
  public record Waiting(AttemptId attempt, int number) {}

  /** {@code action} is kept only until the job ends, since it may hold a password. */
  record Stored(Optional<Action> action, Reply reply) {}

  Optional<Stored> find(String job, String id) {
    return database
        .select("SELECT sealed, reply, content FROM steps WHERE job_id = ? AND id = ?", job, id)
        .find((row, _) ->
            new Stored(
                Optional.ofNullable(row.getBytes("sealed"))
                    .map(sealed -> Database.decode(Action.parser(), secrets.open(sealed, job))),
                Database.decode(
                    Reply.parser(), Bytes.concat(row.getBytes("reply"), row.getBytes("content")))));
  }

  int count(String job) {
    return database
        .select("SELECT coalesce(max(number), 0) FROM steps WHERE job_id = ?", job)
        .one(Integer.class);
  }

  int countPending(String job) {
    return database
        .select("SELECT count(*) FROM steps WHERE pending = 1 AND job_id = ?", job)
        .one(Integer.class);
  }

  void insert(String job, String id, int number, Action action, Optional<Signature> signature) {
    database.update(
        "INSERT INTO steps (job_id, number, id, sealed, signature, pending, reply, content) VALUES (?, ?, ?, ?, ?, 1, ?, ?)",
        job,
        number,
        id,
        secrets.seal(action.toByteArray(), job),
        signature.map(given -> secrets.seal(given.toByteArray(), job)).orElse(new byte[0]),
        Reply.newBuilder().setId(id).setNumber(number).setPending(true).build().toByteArray(),
        new byte[0]);
  }

  void answer(String job, Reply reply) {
    database.update(
        "UPDATE steps SET pending = 0, reply = ?, content = ? WHERE job_id = ? AND number = ? AND pending = 1",
        reply.toBuilder().clearText().clearImage().clearPending().build().toByteArray(),
        Reply.newBuilder()
            .setText(reply.getText())
            .setImage(reply.getImage())
            .build()
            .toByteArray(),
        job,
        reply.getNumber());
  }

  /** For a job that has ended. */
  void close(String job) {
    database.update(
        "UPDATE steps SET sealed = NULL, signature = NULL, pending = 0 WHERE job_id = ?", job);
  }

  List<Reply> summaries(String job) {
    return database
        .select("SELECT reply FROM steps WHERE job_id = ? ORDER BY number", job)
        .list((row, _) -> Database.decode(Reply.parser(), row.getBytes(1)));
  }

  /** In order, of one tenant's open sessions or of all. */
  public ListMultimap<String, Waiting> waitingByRunner(Optional<String> tenant) {
    ListMultimap<String, Waiting> waiting = ArrayListMultimap.create();
    database
        .select(
            "SELECT runner_id, snapshot, number FROM steps CROSS JOIN jobs WHERE pending = 1 AND jobs.id = job_id AND runner_id IS NOT NULL"
                + (tenant.isPresent() ? " AND tenant = ?" : "")
                + " ORDER BY job_id, number",
            tenant.stream().toArray())
        .list((row, _) ->
            new Row(
                row.getString(1), Database.decode(Job.parser(), row.getBytes(2)), row.getInt(3)))
        .stream()
        .filter(row -> row.job().getOpenedValue() != 0)
        .forEach(row ->
            waiting.put(row.runner(), new Waiting(StoredJob.attemptOf(row.job()), row.number())));
    return waiting;
  }

  private record Row(String runner, Job job, int number) {}

  /** Empty if the job has ended meanwhile. */
  public Optional<Order> order(Waiting step) {
    String job = step.attempt().getJobId();
    return database
        .select(
            "SELECT id, sealed, signature FROM steps WHERE job_id = ? AND number = ? AND pending = 1",
            job,
            step.number())
        .find((row, _) -> {
          Order.Builder order =
              Order.newBuilder()
                  .setAttempt(step.attempt())
                  .setNumber(step.number())
                  .setId(row.getString("id"))
                  .setAction(
                      Database.decode(Action.parser(), secrets.open(row.getBytes("sealed"), job)));
          Optional.ofNullable(row.getBytes("signature"))
              .filter(sealed -> sealed.length > 0)
              .ifPresent(sealed ->
                  order.setSignature(
                      Database.decode(Signature.parser(), secrets.open(sealed, job))));
          return order.build();
        });
  }
}
