package dev.postern.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.api.GetJobRequest;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.proto.api.Repository;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.KeyFiles;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Settings and supersede know a repository by one name, also in rows of the fourth format. */
class RepositoryNamesTest {
  private static SubmitJobRequest request(String url, String ref) {
    SubmitJobRequest.Builder request = TestGateway.request().toBuilder().clearPool();
    request.getSpecBuilder().getSourceBuilder().getGitBuilder().setUrl(url).setRef(ref);
    return request.build();
  }

  /** Each one's pool has its name, and so shows whose settings a job got. */
  private static void storeSettings(Handle handle, String name, String url) {
    handle.execute(
        "INSERT INTO repositories VALUES ('acme', ?, ?, ?, ?, ?)",
        name,
        url,
        name,
        Digests.of(url.toLowerCase(Locale.ROOT)),
        Repository.newBuilder().setName(name).setUrl(url).setPool(name).build().toByteArray());
  }

  @Test
  void everySpellingFindsWhatWasStoredUnderAnother(@TempDir Path directory) throws Exception {
    String url = "jdbc:sqlite:" + directory.resolve("gateway.db");
    EarlierFormat.create(url, 4);
    String written = "https://git.example/HR/%50ayroll";
    var spec = request(written, "heads/main").getSpec();
    Job queued =
        Job.newBuilder()
            .setId("old")
            .setPool("payroll")
            .setSource(spec.getSource())
            .setState(JobState.JOB_STATE_QUEUED)
            .build();
    try (Handle handle = Jdbi.open(url)) {
      storeSettings(handle, "payroll", written);
      storeSettings(handle, "local", "file:///srv/App");
      storeSettings(handle, "copy", "https://git.example/%73hop");
      storeSettings(handle, "shop", "https://git.example/shop");
      handle.execute(
          "INSERT INTO jobs (id, tenant, pool, caller, repository, ref, needs, turn, state, deadline, snapshot) VALUES ('old', 'acme', 'payroll', '', ?, 'heads/main', '', 0, 'queued', ?, ?)",
          Digests.of(written),
          Long.MAX_VALUE,
          queued.toByteArray());
      handle.execute(
          "INSERT INTO job_specs VALUES ('old', ?)",
          (Object)
              new KeyFiles(directory, Optional.empty(), "")
                  .secrets()
                  .seal(spec.toByteArray(), "old"));
    }

    try (TestGateway gateway = new TestGateway(directory, "")) {
      var api = gateway.api(gateway.token("acme"));
      Map.of(
              "https://Git.Example.:443/hr/payroll.GIT/", "payroll",
              "file:///srv/App", "local",
              "file:///srv/app", "default",
              "https://git.example/%73hop", "shop")
          .forEach((asked, pool) ->
              assertThat(
                      api.submitJob(
                              request(asked, "refs/heads/main").toBuilder()
                                  .setSupersede(true)
                                  .build())
                          .getJob()
                          .getPool())
                  .as(asked)
                  .isEqualTo(pool));
      assertThat(api.getJob(GetJobRequest.newBuilder().setId("old").build()).getJob().getState())
          .isNotEqualTo(JobState.JOB_STATE_QUEUED);
    }
  }
}
