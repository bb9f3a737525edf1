package dev.postern.support.database;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.StatementExceptions;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** A migrated SQLite file, or PostgreSQL database. A commit is on disk before it returns. */
public final class Database implements AutoCloseable {

  private static final int POSTGRES_CONNECTIONS = 16;

  private final DataSource source;
  private final boolean shared;
  private final HikariDataSource connections;
  private final Jdbi jdbi;

  private Database(DataSource source, boolean shared, String migrations) {
    this.source = source;
    this.shared = shared;
    flyway(source, shared, migrations).load().migrate();
    HikariConfig pool = new HikariConfig();
    pool.setDataSource(source);
    pool.setMaximumPoolSize(shared ? POSTGRES_CONNECTIONS : 1);
    pool.setMinimumIdle(1);
    pool.setConnectionTimeout(shared ? 5000 : 30_000);
    if (shared) {
      // A replica that vanishes inside a transaction must not keep its locks. This is no startup
      // option, which PgBouncer would refuse.
      pool.setConnectionInitSql("SET idle_in_transaction_session_timeout = '20s'");
    }
    connections = new HikariDataSource(pool);
    jdbi = Jdbi.create(connections);
    // A failed statement's arguments may be secret.
    jdbi.getConfig(StatementExceptions.class)
        .setMessageRendering(StatementExceptions.MessageRendering.NONE);
  }

  static FluentConfiguration flyway(DataSource source, boolean shared, String migrations) {
    // With no patterns ignored, a database of a later release is refused instead of half
    // understood.
    return Flyway.configure()
        .dataSource(source)
        .locations("classpath:" + migrations)
        .ignoreMigrationPatterns("*:pending")
        .placeholders(
            Map.of(
                "bytes",
                shared ? "BYTEA" : "BLOB",
                "serial",
                shared
                    ? "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
                    : "INTEGER PRIMARY KEY AUTOINCREMENT"));
  }

  /** {@code migrations} is a class path folder of Flyway scripts. */
  public static Database open(Path file, String migrations) {
    return new Database(sqlite(file), false, migrations);
  }

  static DataSource sqlite(Path file) {
    SQLiteConfig settings = new SQLiteConfig();
    settings.setJournalMode(SQLiteConfig.JournalMode.WAL);
    settings.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    // Taking the write lock at the start means that no transaction fails half way for want of it.
    settings.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
    settings.setBusyTimeout(30_000);
    settings.enforceForeignKeys(true);
    settings.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
    SQLiteDataSource source = new SQLiteDataSource(settings);
    source.setUrl("jdbc:sqlite:" + file.toUri());
    return source;
  }

  public static Database connect(Postgres server, String migrations) throws IOException {
    try {
      return new Database(server.source(), true, migrations);
    } catch (FlywayException e) {
      throw Postgres.failure(e);
    }
  }

  /** True of PostgreSQL, where transactions run side by side. */
  public boolean isShared() {
    return shared;
  }

  /**
   * Ends a query whose rows are about to change. SQLite needs nothing, since it has one writer at a
   * time.
   */
  public String locking() {
    return shared ? " FOR NO KEY UPDATE" : "";
  }

  /** The same, passing over rows that another transaction has. */
  public String skippingLocked() {
    return shared ? locking() + " SKIP LOCKED" : "";
  }

  /** A connection outside the pool. The caller must close it. */
  public Connection connectionOfItsOwn() throws SQLException {
    return source.getConnection();
  }

  /** Calls on one thread nest: an inner one joins the outer transaction. */
  @CanIgnoreReturnValue
  public <T extends @Nullable Object> T transaction(Function<Handle, T> work) {
    return jdbi.inTransaction(work::apply);
  }

  public void write(Consumer<Handle> work) {
    jdbi.useTransaction(work::accept);
  }

  /** Runs one statement as a transaction, and returns how many rows it changed. */
  @CanIgnoreReturnValue
  public int update(String sql, @Nullable Object... values) {
    return transaction(handle -> handle.execute(sql, values));
  }

  public Select select(String sql, Object... values) {
    return new Select(this, handle -> handle.select(sql, values));
  }

  public <T extends @Nullable Object> T read(Function<Handle, T> work) {
    return jdbi.withHandle(work::apply);
  }

  /** Throws unless a transaction can begin. It writes nothing, so a full disk does not fail it. */
  public void probe() {
    write(_ -> {});
  }

  /** Reads a message that this program stored. */
  public static <T> T decode(Parser<T> parser, byte[] stored) {
    try {
      return parser.parseFrom(stored);
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException("a stored record is damaged", e);
    }
  }

  @Override
  public void close() {
    connections.close();
  }
}
