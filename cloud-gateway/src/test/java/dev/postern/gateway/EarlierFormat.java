package dev.postern.gateway;

import dev.postern.proto.admin.Tenant;
import java.util.Map;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Jdbi;

/** Makes a database as an earlier release left it. */
final class EarlierFormat {
  private EarlierFormat() {}

  /** It has the migrations up to {@code version}, and the tenant acme. */
  static void create(String url, int version) {
    Flyway.configure()
        .dataSource(url, null, null)
        .locations("classpath:dev/postern/gateway/migrations")
        .target(Integer.toString(version))
        .placeholders(
            url.startsWith("jdbc:sqlite:")
                ? Map.of("bytes", "BLOB", "serial", "INTEGER PRIMARY KEY AUTOINCREMENT")
                : Map.of(
                    "bytes", "BYTEA", "serial", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"))
        .load()
        .migrate();
    Tenant acme =
        Tenant.newBuilder().setName("acme").setMaxQueued(10).setRequestsPerSecond(100).build();
    Jdbi.create(url)
        .useHandle(handle ->
            handle.execute(
                "INSERT INTO tenants (name, settings) VALUES ('acme', ?)",
                (Object) acme.toByteArray()));
  }
}
