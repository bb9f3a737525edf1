package dev.postern.gateway.migrations;

import dev.postern.proto.GitSource;
import dev.postern.proto.api.Job;
import dev.postern.support.database.Database;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.job.Sources;
import dev.postern.support.storage.Digests;
import java.util.List;
import java.util.Optional;
import org.flywaydb.core.api.migration.BaseJavaMigration;
import org.flywaydb.core.api.migration.Context;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Files repository settings and unfinished jobs under each repository's one name. */
public final class V6__repository_names extends BaseJavaMigration {
  private static final Logger LOG = LoggerFactory.getLogger(V6__repository_names.class);

  private record Row(String tenant, String name, String url, String address) {}

  @Override
  public void migrate(Context context) {
    // Flyway owns the connection and its transaction.
    try (Handle handle = Jdbi.create(context.getConnection()).open()) {
      repositories(handle);
      jobs(handle);
    }
  }

  private static void repositories(Handle handle) {
    List<Row> moving =
        handle
            .select("SELECT tenant, name, url, address FROM repositories ORDER BY tenant, name")
            .map((row, _) ->
                new Row(row.getString(1), row.getString(2), row.getString(3), row.getString(4)))
            .stream()
            .filter(row -> !address(row.url()).equals(Optional.of(row.address())))
            .toList();
    // First out of each other's way. One that stays here is still found by its name.
    for (Row row : moving) {
      move(handle, row, "unplaced " + row.name());
    }
    for (Row row : moving) {
      address(row.url())
          .filter(address ->
              handle
                  .select(
                      "SELECT name FROM repositories WHERE tenant = ? AND address = ?",
                      row.tenant(),
                      address)
                  .mapTo(String.class)
                  .findOne()
                  .isEmpty())
          .ifPresentOrElse(
              address -> move(handle, row, address),
              () ->
                  LOG.warn(
                      "The settings of {}/{} apply to no job, since their URL is another repository's or is not valid",
                      row.tenant(),
                      row.name()));
    }
  }

  private static void move(Handle handle, Row row, String address) {
    handle.execute(
        "UPDATE repositories SET address = ? WHERE tenant = ? AND name = ?",
        address,
        row.tenant(),
        row.name());
  }

  private static void jobs(Handle handle) {
    for (String id :
        handle.select("SELECT id FROM jobs WHERE finished_at IS NULL").mapTo(String.class).list()) {
      byte[] stored =
          handle.select("SELECT snapshot FROM jobs WHERE id = ?", id).mapTo(byte[].class).one();
      GitSource git = Database.decode(Job.parser(), stored).getSource().getGit();
      address(git.getUrl())
          .ifPresent(address ->
              handle.execute(
                  "UPDATE jobs SET repository = ?, ref = ? WHERE id = ?",
                  address,
                  Sources.refName(git.getRef()),
                  id));
    }
  }

  private static Optional<String> address(String url) {
    return RepositoryUrl.tryParse(url).map(name -> Digests.of(name.toString()));
  }
}
