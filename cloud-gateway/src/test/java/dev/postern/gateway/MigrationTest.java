package dev.postern.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.proto.api.ListJobsRequest;
import dev.postern.support.storage.KeyFiles;
import java.nio.file.Path;
import java.util.Optional;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the first release stored opens in this one. */
class MigrationTest {
  @Test
  void aDatabaseOfTheFirstFormatKeepsItsJobsAndTakesNewOnes(@TempDir Path directory)
      throws Exception {
    String url = "jdbc:sqlite:" + directory.resolve("gateway.db");
    EarlierFormat.create(url, 1);
    Job queued =
        Job.newBuilder()
            .setId("old")
            .setPool("default")
            .setState(JobState.JOB_STATE_QUEUED)
            .build();
    Jdbi.create(url)
        .useHandle(handle -> {
          handle.execute(
              "INSERT INTO jobs (id, tenant, pool, caller, repository, ref, needs, turn, state, deadline, snapshot) VALUES ('old', 'acme', 'default', '', '', '', '', 0, 'queued', ?, ?)",
              Long.MAX_VALUE,
              queued.toByteArray());
          handle.execute(
              "INSERT INTO job_specs VALUES ('old', ?)",
              (Object)
                  new KeyFiles(directory, Optional.empty(), "")
                      .secrets()
                      .seal(TestGateway.request().getSpec().toByteArray(), "old"));
        });
    try (TestGateway gateway = new TestGateway(directory, "")) {
      var api = gateway.api(gateway.token("acme"));
      assertThat(
              new FakeRunner(gateway, gateway.newRunner("acme"))
                  .next()
                  .getOffer()
                  .getSpec()
                  .getSecretsMap())
          .isEqualTo(TestGateway.request().getSpec().getSecretsMap());
      String added = api.submitJob(TestGateway.request()).getJob().getId();
      assertThat(api.listJobs(ListJobsRequest.getDefaultInstance()).getJobsList())
          .extracting(Job::getId)
          .containsExactly(added, "old");
    }
  }
}
