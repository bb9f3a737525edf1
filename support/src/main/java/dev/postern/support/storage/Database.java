package dev.postern.support.storage;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Function;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.StatementExceptions;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** A migrated SQLite file. A commit is on disk before it returns. */
public final class Database implements AutoCloseable {
  private final HikariDataSource connections;
  private final Jdbi jdbi;

  private Database(HikariDataSource connections) {
    this.connections = connections;
    this.jdbi = Jdbi.create(connections);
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

    // With no patterns ignored, a file from a later release is refused instead of half understood.
    Flyway.configure()
        .dataSource(source)
        .locations("classpath:" + migrations)
        .ignoreMigrationPatterns("*:pending")
        .load()
        .migrate();

    HikariConfig pool = new HikariConfig();
    pool.setDataSource(source);
    pool.setMaximumPoolSize(1);
    return new Database(new HikariDataSource(pool));
  }

  /** Calls on one thread nest: an inner one joins the outer transaction. */
  @CanIgnoreReturnValue
  public <T extends @Nullable Object> T transaction(Function<Handle, T> work) {
    return jdbi.inTransaction(work::apply);
  }

  public void write(Consumer<Handle> work) {
    jdbi.useTransaction(work::accept);
  }

  public <T extends @Nullable Object> T read(Function<Handle, T> work) {
    return jdbi.withHandle(work::apply);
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
