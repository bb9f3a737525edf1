package dev.postern.support.database;

import dev.postern.document.InvalidInputException;
import dev.postern.support.ErrorText;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.MigrationInfo;

/**
 * Copies of a whole database as it is at one moment, made while others use it. None changes the
 * original.
 */
public final class DatabaseCopies {
  private static final int BATCH = 200;

  private DatabaseCopies() {}

  public static void ofSqlite(Path original, Path copy) throws IOException {
    try (Connection connection = Database.sqlite(original).getConnection();
        PreparedStatement vacuum = connection.prepareStatement("VACUUM INTO ?")) {
      vacuum.setString(1, copy.toString());
      vacuum.execute();
    } catch (SQLException e) {
      throw new IOException("cannot copy " + original + ": " + ErrorText.of(e));
    }
  }

  /** The copy is a SQLite file, with the same migrations applied as the original. */
  public static void ofPostgres(Postgres original, Path copy, String migrations)
      throws IOException {
    DataSource source = original.source();
    try {
      Flyway history = Database.flyway(source, true, migrations).load();
      history.validate();
      MigrationInfo current = history.info().current();
      if (current == null) {
        throw new InvalidInputException("the database has no data of a gateway");
      }
      Database.flyway(Database.sqlite(copy), false, migrations)
          .target(current.getVersion())
          .load()
          .migrate();
      try (Connection from = source.getConnection();
          Connection to = Database.sqlite(copy).getConnection()) {
        from.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        from.setAutoCommit(false);
        copy(tablesOf(to), from, to, "");
        to.commit();
      }
    } catch (SQLException | FlywayException e) {
      throw Postgres.failure(e);
    }
  }

  /** Replaces every row of a PostgreSQL database with those of a SQLite one, in one transaction. */
  public static void load(Database sqlite, Database postgres) throws IOException {
    try (Connection from = sqlite.connectionOfItsOwn();
        Connection to = postgres.connectionOfItsOwn()) {
      copy(tablesOf(from), from, to, "OVERRIDING SYSTEM VALUE");
      for (String restart :
          column(
              to,
              "SELECT format('SELECT setval(pg_get_serial_sequence(%L, %L), max(%I)) FROM %I', table_name, column_name, column_name, table_name)"
                  + " FROM information_schema.columns WHERE is_identity = 'YES' AND table_schema = current_schema()")) {
        var _ = column(to, restart);
      }
      to.commit();
    } catch (SQLException e) {
      throw Postgres.failure(e);
    }
  }

  /** In the order in which they were made, so each comes after those that it refers to. */
  private static List<String> tablesOf(Connection sqlite) throws SQLException {
    return column(
        sqlite,
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'flyway%' ORDER BY rowid");
  }

  private static List<String> column(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }

  private static void copy(List<String> tables, Connection from, Connection to, String override)
      throws SQLException {
    to.setAutoCommit(false);
    try (Statement reading = from.createStatement();
        Statement emptying = to.createStatement()) {
      // A migration may have put rows there.
      for (String table : tables.reversed()) {
        emptying.execute("DELETE FROM " + table);
      }
      reading.setFetchSize(BATCH);
      for (String table : tables) {
        try (ResultSet rows = reading.executeQuery("SELECT * FROM " + table)) {
          insert(rows, to, table, override);
        }
      }
    }
  }

  private static void insert(ResultSet rows, Connection to, String table, String override)
      throws SQLException {
    List<String> names = new ArrayList<>();
    while (names.size() < rows.getMetaData().getColumnCount()) {
      names.add(rows.getMetaData().getColumnName(names.size() + 1));
    }
    try (PreparedStatement insert =
        to.prepareStatement(
            "INSERT INTO %s (%s) %s VALUES (?%s)"
                .formatted(
                    table, String.join(", ", names), override, ", ?".repeat(names.size() - 1)))) {
      for (int count = 1; rows.next(); count++) {
        for (int index = 1; index <= names.size(); index++) {
          insert.setObject(index, rows.getObject(index));
        }
        insert.addBatch();
        if (count % BATCH == 0) {
          insert.executeBatch();
        }
      }
      insert.executeBatch();
    }
  }
}
