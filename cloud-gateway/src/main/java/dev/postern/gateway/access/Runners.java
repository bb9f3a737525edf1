package dev.postern.gateway.access;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import dev.postern.document.Times;
import dev.postern.gateway.changes.ChangeNotifier;
import dev.postern.proto.admin.RunnerRecord;
import dev.postern.proto.admin.Token;
import dev.postern.proto.tunnel.Heartbeat;
import dev.postern.proto.tunnel.Hello;
import dev.postern.proto.tunnel.LedgerPosition;
import dev.postern.support.Ids;
import dev.postern.support.Statuses;
import dev.postern.support.database.Database;
import dev.postern.support.job.Capabilities;
import dev.postern.support.pki.Keys;
import io.grpc.Status;
import java.security.PublicKey;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Enrolled runners, and each one's current stream, on whichever replica it is.
 *
 * @param silence after which a stream counts as closed, since its replica may have died
 */
public record Runners(
    Database database, ChangeNotifier notifier, Duration silence, InstantSource clock) {
  private static final Logger LOG = LoggerFactory.getLogger(Runners.class);
  private static final int MAX_CAPACITY = 1000;
  private static final int LONGEST_POSITION = 256;

  public static final Status REVOKED =
      Status.UNAUTHENTICATED.withDescription(
          "this runner's key is revoked; to enrol again, delete identity.key from its data directory and set POSTERN_ENROL_TOKEN to a new token");

  /** A runner as its latest stream left it. */
  public record Presence(
      Runner runner,
      RunnerRecord shown,
      String stream,
      String instance,
      Set<String> capabilities) {}

  /**
   * The key's runner. Only a new key calls for the token, and spends it in the same transaction.
   */
  Runner enrol(PublicKey key, Supplier<Token> spend) {
    return find(key)
        .orElseGet(() ->
            database.transaction(handle -> {
              Token token = spend.get();
              Runner runner = new Runner(Ids.next(), token.getTenant(), token.getPool());
              handle.execute(
                  "INSERT INTO runners (id, key_fingerprint, tenant, pool, enrolled_at) VALUES (?, ?, ?, ?, ?)",
                  runner.id(),
                  Keys.fingerprint(key),
                  runner.tenant(),
                  runner.pool(),
                  clock.millis());
              return runner;
            }));
  }

  /** Throws for a key that is revoked. */
  Optional<Runner> find(PublicKey key) {
    return select("key_fingerprint = ?", Keys.fingerprint(key)).stream()
        .findFirst()
        .map(found -> unrevoked(found).runner());
  }

  void pinned(Runner runner, String authority) {
    database.update(
        "UPDATE runners SET authority = ? WHERE id = ? AND authority != ?",
        authority,
        runner.id(),
        authority);
  }

  public void revoke(String tenant, String id) {
    database.write(handle -> {
      if (handle.execute(
              "UPDATE runners SET revoked_at = ? WHERE tenant = ? AND id = ?",
              clock.millis(),
              tenant,
              id)
          == 0) {
        throw Statuses.notFound("there is no such runner");
      }
      notifier.tenantChanged(tenant);
    });
  }

  /** Makes this the runner's stream. Of two processes with one key, the second is refused. */
  public void connect(Runner runner, String stream, Hello hello) {
    boolean taken =
        database.transaction(handle -> {
          Presence before = lock(runner);
          if (before.shown().getConnected() && !before.instance().equals(hello.getInstance())) {
            handle.execute(
                "UPDATE runners SET duplicate_at = ? WHERE id = ?", clock.millis(), runner.id());
            return true;
          }
          handle.execute(
              "UPDATE runners SET stream = ?, instance = ?, version = ?, capabilities = ?, frozen = 0 WHERE id = ?",
              stream,
              sanitised(hello.getInstance()),
              sanitised(hello.getVersion()),
              hello.getCapabilitiesList().stream()
                  .filter(Capabilities.ALL::contains)
                  .distinct()
                  .collect(Collectors.joining(" ")),
              runner.id());
          heard(
              runner,
              stream,
              Heartbeat.newBuilder()
                  .setCapacity(hello.getCapacity())
                  .setDiskFull(hello.getDiskFull())
                  .build(),
              Optional.empty());
          notifier.tenantChanged(runner.tenant());
          return false;
        });
    if (taken) {
      LOG.warn("A second process has the key of runner {}, and is refused", runner.id());
      throw Statuses.alreadyExists(
          "another process with this runner's key is connected, or was within the last "
              + Times.format(silence)
              + "; if this data directory is a copy, empty it and enrol it anew");
    }
  }

  private static String sanitised(String text) {
    return Ascii.truncate(text.replaceAll("[^\\w.+-]", ""), 64, "");
  }

  public void heard(Runner runner, String stream, Heartbeat beat, Optional<LedgerPosition> ledger) {
    database.write(handle -> {
      int before = current(runner, stream).shown().getCapacity();
      int now = Math.clamp(beat.hasCapacity() ? beat.getCapacity() : before, 0, MAX_CAPACITY);
      handle.execute(
          "UPDATE runners SET seen_at = ?, capacity = ?, disk_full = ? WHERE id = ?",
          clock.millis(),
          now,
          beat.getDiskFull() ? 1 : 0,
          runner.id());
      ledger.ifPresent(position -> keep(runner, stream, position));
      if (now > before) {
        notifier.tenantChanged(runner.tenant());
      }
    });
  }

  public void keep(Runner runner, String stream, LedgerPosition ledger) {
    if (ledger.getSerializedSize() <= LONGEST_POSITION) {
      database.update(
          "UPDATE runners SET ledger = ? WHERE id = ? AND stream = ?",
          ledger.toByteArray(),
          runner.id(),
          stream);
    }
  }

  public Optional<LedgerPosition> ledgerOf(Runner runner) {
    return database
        .select("SELECT ledger FROM runners WHERE id = ? AND ledger IS NOT NULL", runner.id())
        .find(byte[].class)
        .map(stored -> Database.decode(LedgerPosition.parser(), stored));
  }

  /** In a word or two. */
  public static String health(RunnerRecord runner) {
    if (runner.hasRevokedAt() || runner.getFrozen()) {
      return runner.hasRevokedAt() ? "retired" : "frozen";
    }
    return !runner.getConnected()
        ? "offline"
        : runner.getDiskFull() ? "disk full" : runner.getCapacity() == 0 ? "draining" : "connected";
  }

  public boolean isConnected(String id) {
    return select("id = ?", id).stream().anyMatch(found -> found.shown().getConnected());
  }

  public void left(Runner runner, String stream, boolean frozen) {
    database.update(
        "UPDATE runners SET stream = '', frozen = ? WHERE id = ? AND stream = ?",
        frozen ? 1 : 0,
        runner.id(),
        stream);
  }

  /**
   * Locks the runner until the transaction ends. Throws if it is revoked, or has a newer stream.
   */
  public Presence current(Runner runner, String stream) {
    Presence presence = lock(runner);
    if (!presence.stream().equals(stream)) {
      throw Status.ABORTED
          .withDescription("a newer stream of this runner replaced this one")
          .asRuntimeException();
    }
    return presence;
  }

  /** Each current stream, of one tenant or of all, and whether its runner has room for a job. */
  public Map<String, Boolean> roomByStream(Optional<String> tenant) {
    return ImmutableMap.copyOf(
        database
            .select(
                "SELECT stream, capacity - (SELECT count(*) FROM jobs WHERE runner_id = runners.id AND state = 'running') FROM runners WHERE revoked_at = 0 AND stream != ''"
                    + (tenant.isPresent() ? " AND tenant = ?" : ""),
                tenant.stream().toArray())
            .list((row, _) -> Map.entry(row.getString(1), row.getInt(2) > 0)));
  }

  /**
   * One connected runner of the pool that can do any job, or else one for each combination of
   * capabilities and state.
   */
  public List<Presence> representativesOf(String tenant, String pool) {
    long heardSince = clock.millis() - silence.toMillis();
    List<Presence> current =
        select(
            "tenant = ? AND pool = ? AND revoked_at = 0 AND stream != '' AND seen_at > ? AND disk_full = 0 AND capabilities = ? LIMIT 1",
            tenant,
            pool,
            heardSince,
            String.join(" ", Capabilities.ALL));
    return current.isEmpty()
        ? select(
            "id IN (SELECT min(id) FROM runners WHERE tenant = ? AND pool = ? AND revoked_at = 0 GROUP BY capabilities, frozen, disk_full, stream != '' AND seen_at > ?)",
            tenant,
            pool,
            heardSince)
        : current;
  }

  public List<RunnerRecord> after(String tenant, String id, int size) {
    return select("tenant = ? AND id > ? ORDER BY id LIMIT ?", tenant, id, size).stream()
        .map(Presence::shown)
        .toList();
  }

  private Presence lock(Runner runner) {
    return unrevoked(
        select("id = ?" + database.locking(), runner.id()).stream()
            .findFirst()
            .orElseThrow(REVOKED::asRuntimeException));
  }

  private static Presence unrevoked(Presence presence) {
    if (presence.shown().hasRevokedAt()) {
      throw REVOKED.asRuntimeException();
    }
    return presence;
  }

  private List<Presence> select(String condition, Object... values) {
    return database
        .select("SELECT * FROM runners WHERE " + condition, values)
        .list((row, _) -> {
          RunnerRecord.Builder shown =
              RunnerRecord.newBuilder()
                  .setId(row.getString("id"))
                  .setPool(row.getString("pool"))
                  .setVersion(row.getString("version"))
                  .setAuthority(row.getString("authority"))
                  .setCapacity(row.getInt("capacity"))
                  .setFrozen(row.getInt("frozen") == 1)
                  .setDiskFull(row.getInt("disk_full") == 1)
                  .setConnected(
                      !row.getString("stream").isEmpty()
                          && row.getLong("seen_at") > clock.millis() - silence.toMillis());
          for (String column : List.of("enrolled_at", "seen_at", "revoked_at", "duplicate_at")) {
            if (row.getLong(column) > 0) {
              shown.setField(
                  RunnerRecord.getDescriptor().findFieldByName(column),
                  Times.toProto(Instant.ofEpochMilli(row.getLong(column))));
            }
          }
          return new Presence(
              new Runner(shown.getId(), row.getString("tenant"), shown.getPool()),
              shown.build(),
              row.getString("stream"),
              row.getString("instance"),
              Capabilities.parse(row.getString("capabilities")));
        });
  }
}
