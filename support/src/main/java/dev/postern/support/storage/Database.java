package dev.postern.support.storage;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.postern.support.Addresses;
import dev.postern.support.ErrorText;
import dev.postern.support.InvalidInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.StatementExceptions;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** A migrated SQLite file, or PostgreSQL database. A commit is on disk before it returns. */
public final class Database implements AutoCloseable {
  private static final Pattern URL =
      Pattern.compile(
          "(?:jdbc:)?postgres(?:ql)?://(?:(?<user>[^:@/]*)(?::(?<password>.*))?@)?(?<rest>[^@/\\s]+/[^\\s]+)");
  private static final int POSTGRES_CONNECTIONS = 16;

  private final DataSource source;
  private final boolean shared;
  private final HikariDataSource connections;
  private final Jdbi jdbi;

  private Database(DataSource source, boolean shared, String migrations) {
    this.source = source;
    this.shared = shared;
    // With no patterns ignored, a database of a later release is refused instead of half
    // understood.
    Flyway.configure()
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
                    : "INTEGER PRIMARY KEY AUTOINCREMENT"))
        .load()
        .migrate();
    HikariConfig pool = new HikariConfig();
    pool.setDataSource(source);
    pool.setMaximumPoolSize(shared ? POSTGRES_CONNECTIONS : 1);
    pool.setMinimumIdle(1);
    pool.setConnectionTimeout(shared ? 5000 : 30_000);
    connections = new HikariDataSource(pool);
    jdbi = Jdbi.create(connections);
    // A failed statement's arguments may be secret.
    jdbi.getConfig(StatementExceptions.class)
        .setMessageRendering(StatementExceptions.MessageRendering.NONE);
  }

  /** {@code migrations} is a class path folder of Flyway scripts. */
  public static Database open(Path file, String migrations) {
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
    return new Database(source, false, migrations);
  }

  /** An error never repeats the URL, which may hold a password. */
  public static String checkedUrl(String url) {
    if (!URL.matcher(url.strip()).matches()) {
      throw new InvalidInputException(
          "must be a URL such as postgresql://USER:PASSWORD@HOST:5432/NAME?sslmode=verify-full");
    }
    return url.strip();
  }

  public static Database connect(String url, String migrations) throws IOException {
    try {
      return new Database(
          Postgres.source(URL.matcher(url).results().findFirst().orElseThrow()), true, migrations);
    } catch (FlywayException e) {
      throw new IOException("cannot use the database: " + ErrorText.of(e));
    }
  }

  /** A class of its own, so that only those who connect need the driver. */
  private static final class Postgres {
    static DataSource source(MatchResult url) {
      PGSimpleDataSource source = new PGSimpleDataSource();
      source.setConnectTimeout(5);
      source.setSocketTimeout(30);
      source.setTcpKeepAlive(true);
      // A replica that vanishes inside a transaction must not keep its locks.
      source.setOptions("-c idle_in_transaction_session_timeout=20s");
      try {
        source.setUrl("jdbc:postgresql://" + url.group("rest"));
      } catch (IllegalArgumentException _) {
        throw new InvalidInputException(
            "the database's URL has a host, a port or an option that is not valid");
      }
      Optional.ofNullable(url.group("user")).map(Addresses::unescape).ifPresent(source::setUser);
      Optional.ofNullable(url.group("password"))
          .map(Addresses::unescape)
          .ifPresent(source::setPassword);
      return source;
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
