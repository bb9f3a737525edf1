package dev.postern.gateway.access;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import dev.postern.gateway.changes.ChangeNotifier;
import dev.postern.proto.admin.Pool;
import dev.postern.proto.admin.Tenant;
import dev.postern.support.Ids;
import dev.postern.support.Statuses;
import dev.postern.support.database.Database;
import dev.postern.support.database.Select;
import dev.postern.support.storage.SecretBox;
import io.grpc.StatusRuntimeException;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** Tenants, with their settings and their pools. */
public record Tenants(
    Database database, SecretBox secrets, ChangeNotifier notifier, InstantSource clock) {
  private static final int MAX_QUEUED = 10_000;
  private static final int REQUESTS_PER_SECOND = 200;
  private static final String SECRET_PREFIX = "whsec_";

  /**
   * Makes the tenant, or replaces its settings. The answer has the webhook's secret only if this
   * call made one.
   */
  public Tenant put(String name, Tenant wanted) {
    Tenant settings = checked(wanted.toBuilder().setName(Names.checked("tenant", name)).build());
    return database.transaction(handle -> {
      ensure(name);
      handle.execute(
          "UPDATE tenants SET settings = ?, retention = ? WHERE name = ?",
          settings.toBuilder().clearWebhookSecret().build().toByteArray(),
          Times.toDuration(settings.getRetention()).toMillis(),
          name);
      String made =
          !settings.getWebhookUrl().isEmpty()
                  && settings.getWebhookSecret().isEmpty()
                  && webhookKey(name).isEmpty()
              ? SECRET_PREFIX + Ids.secret()
              : "";
      String secret = settings.getWebhookSecret() + made;
      if (!secret.isEmpty()) {
        byte[] key = Base64.getDecoder().decode(secret.substring(SECRET_PREFIX.length()));
        handle.execute(
            "UPDATE tenants SET webhook_secret = ? WHERE name = ?", secrets.seal(key, name), name);
      }
      notifier.tenantChanged(name);
      return get(name).toBuilder().setWebhookSecret(made).build();
    });
  }

  private static Tenant checked(Tenant tenant) {
    if (tenant.getMaxQueued() < 0
        || tenant.getMaxRunning() < 0
        || tenant.getRequestsPerSecond() < 0) {
      throw new InvalidInputException(
          "maxQueued, maxRunning and requestsPerSecond cannot be negative");
    }
    if (!tenant
        .getWebhookUrl()
        .matches("(https?://[A-Za-z0-9.\\[\\]:-]+(/[\\w.~/?&=+,:@%-]{0,2000})?)?")) {
      throw new InvalidInputException(
          "webhookUrl must be an http or https URL with no password in it");
    }
    if (!tenant
        .getWebhookSecret()
        .matches(
            "("
                + SECRET_PREFIX
                + "([A-Za-z0-9+/]{4}){8,21}([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)?")) {
      throw new InvalidInputException(
          "webhookSecret must be " + SECRET_PREFIX + " and then 24 to 64 bytes in base64");
    }
    return tenant;
  }

  /**
   * Makes the tenant with default settings if there is none, and locks it until the transaction
   * ends.
   */
  void ensure(String name) {
    database.write(handle -> {
      handle.execute(
          "INSERT INTO tenants (name, settings) VALUES (?, ?) ON CONFLICT DO NOTHING",
          Names.checked("tenant", name),
          Tenant.newBuilder().setName(name).build().toByteArray());
      if (select("name = ? AND deleted = 0" + database.locking(), name).isEmpty()) {
        throw Statuses.failedPrecondition(
            "a tenant of this name is still being deleted; try again shortly");
      }
    });
  }

  /** With the defaults filled in. */
  public Optional<Tenant> find(String name) {
    return select("name = ? AND deleted = 0", name).stream().findFirst();
  }

  public Tenant get(String name) {
    return find(name).orElseThrow(Tenants::missing);
  }

  /**
   * Makes the caller's transaction the only one that counts this tenant's jobs against its limits.
   */
  @CanIgnoreReturnValue
  public Tenant lock(String name) {
    return select("name = ? AND deleted = 0" + database.locking(), name).stream()
        .findFirst()
        .orElseThrow(Tenants::missing);
  }

  public List<Tenant> after(String name, int size) {
    return select("name > ? AND deleted = 0 ORDER BY name LIMIT ?", name, size);
  }

  public Optional<byte[]> webhookKey(String name) {
    return database
        .select(
            "SELECT webhook_secret FROM tenants WHERE name = ? AND webhook_secret IS NOT NULL",
            name)
        .find(byte[].class)
        .map(sealed -> secrets.open(sealed, name));
  }

  /** Revokes its tokens and runners at once. Its jobs, and then the tenant, are deleted later. */
  public void delete(String name) {
    database.write(handle -> {
      // Runners first, in the order in which dispatch takes the same locks.
      handle.execute(
          "UPDATE runners SET revoked_at = ? WHERE tenant = ? AND revoked_at = 0",
          clock.millis(),
          name);
      lock(name);
      handle.execute("UPDATE tenants SET deleted = 1 WHERE name = ?", name);
      handle.execute("DELETE FROM tokens WHERE tenant = ?", name);
      handle.execute("DELETE FROM deliveries WHERE tenant = ?", name);
      handle.execute("DELETE FROM repositories WHERE tenant = ?", name);
      handle.execute("DELETE FROM github_accounts WHERE tenant = ?", name);
      notifier.tenantChanged(name);
    });
  }

  /** Removes the deleted tenants that have no job or snapshot left. */
  public void purge() {
    database.update(
        "DELETE FROM tenants WHERE deleted = 1 AND NOT EXISTS (SELECT 1 FROM jobs WHERE tenant = tenants.name)"
            + " AND NOT EXISTS (SELECT 1 FROM snapshots WHERE tenant = tenants.name)");
  }

  void ensurePool(String tenant, String pool) {
    database.update(
        "INSERT INTO pools (tenant, name) VALUES (?, ?) ON CONFLICT DO NOTHING",
        tenant,
        Names.checked("pool", pool));
  }

  public Pool putPool(String tenant, String name, Pool wanted) {
    if (wanted.getDescription().length() > 1000 || wanted.getDescription().contains("\0")) {
      throw new InvalidInputException("description must be text of at most 1000 characters");
    }
    return database.transaction(handle -> {
      lock(tenant);
      ensurePool(tenant, name);
      handle.execute(
          "UPDATE pools SET description = ? WHERE tenant = ? AND name = ?",
          wanted.getDescription(),
          tenant,
          name);
      return pools(tenant).stream()
          .filter(pool -> pool.getName().equals(name))
          .findFirst()
          .orElseThrow();
    });
  }

  /** True of a pool for which someone has made an enrolment token, or that an admin has made. */
  public boolean hasPool(String tenant, String name) {
    return !database
        .select("SELECT name FROM pools WHERE tenant = ? AND name = ?", tenant, name)
        .list(String.class)
        .isEmpty();
  }

  /** Also those that only unfinished or recent jobs name. */
  public List<Pool> pools(String tenant) {
    String name = get(tenant).getName();
    return new Select(
            database,
            handle ->
                handle
                    .createQuery(
                        """
                        SELECT name, coalesce((SELECT description FROM pools WHERE tenant = :tenant AND name = named.name), '') AS description,
                          (SELECT count(*) FROM jobs WHERE state = 'queued' AND tenant = :tenant AND pool = named.name) AS queued,
                          (SELECT count(*) FROM jobs WHERE state = 'running' AND tenant = :tenant AND pool = named.name) AS running
                        FROM (SELECT name FROM pools WHERE tenant = :tenant
                              UNION SELECT pool FROM jobs WHERE state IN ('queued', 'running') AND tenant = :tenant
                              UNION SELECT pool FROM (SELECT pool FROM jobs WHERE tenant = :tenant ORDER BY position DESC LIMIT 1000) AS latest) AS named
                        ORDER BY name\
                        """)
                    .bind("tenant", name))
        .list((row, _) ->
            Pool.newBuilder()
                .setName(row.getString("name"))
                .setDescription(row.getString("description"))
                .setQueued(row.getInt("queued"))
                .setRunning(row.getInt("running"))
                .build());
  }

  /**
   * Revokes its runners and its enrolment tokens. Its queued jobs wait for others, until they
   * expire.
   */
  public void deletePool(String tenant, String name) {
    database.write(handle -> {
      if (handle.execute("DELETE FROM pools WHERE tenant = ? AND name = ?", tenant, name) == 0) {
        throw Statuses.notFound("there is no such pool");
      }
      handle.execute("DELETE FROM tokens WHERE tenant = ? AND pool = ?", tenant, name);
      handle.execute(
          "UPDATE runners SET revoked_at = ? WHERE tenant = ? AND pool = ? AND revoked_at = 0",
          clock.millis(),
          tenant,
          name);
      notifier.tenantChanged(tenant);
    });
  }

  private List<Tenant> select(String condition, Object... values) {
    return database
        .select("SELECT settings FROM tenants WHERE " + condition, values)
        .list((row, _) -> {
          Tenant stored = Database.decode(Tenant.parser(), row.getBytes("settings"));
          return stored.toBuilder()
              .setMaxQueued(stored.getMaxQueued() == 0 ? MAX_QUEUED : stored.getMaxQueued())
              .setRequestsPerSecond(
                  stored.getRequestsPerSecond() == 0
                      ? REQUESTS_PER_SECOND
                      : stored.getRequestsPerSecond())
              .build();
        });
  }

  private static StatusRuntimeException missing() {
    return Statuses.notFound("there is no such tenant");
  }
}
