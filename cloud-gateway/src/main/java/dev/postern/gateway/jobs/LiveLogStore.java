package dev.postern.gateway.jobs;

import com.google.protobuf.ByteString;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.LiveLog;
import dev.postern.support.database.Database;

/** The SQL of logs that are still being written. Those of one job change only under its lock. */
record LiveLogStore(Database database) {
  void append(String job, String name, long start, ByteString data) {
    database.update(
        "INSERT INTO live_logs (job_id, name, start, data) VALUES (?, ?, ?, ?)",
        job,
        name,
        start,
        data.toByteArray());
  }

  ByteString read(String job, String name, long offset) {
    return ByteString.copyFrom(
        database
            .select(
                "SELECT start, data FROM live_logs WHERE job_id = ? AND name = ? AND start + length(data) > ? ORDER BY start",
                job,
                name,
                offset)
            .list((row, _) ->
                ByteString.copyFrom(row.getBytes(2))
                    .substring((int) Math.max(0, offset - row.getLong(1)))));
  }

  void deleteClosed(Job before, Job after) {
    for (LiveLog log : before.getLiveLogsList()) {
      if (after.getLiveLogsList().stream()
          .noneMatch(open -> open.getName().equals(log.getName()))) {
        database.update(
            "DELETE FROM live_logs WHERE job_id = ? AND name = ?", before.getId(), log.getName());
      }
    }
  }
}
