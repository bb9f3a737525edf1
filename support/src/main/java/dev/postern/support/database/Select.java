package dev.postern.support.database;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.RowMapper;
import org.jdbi.v3.core.statement.Query;

/**
 * A query that runs when its rows are asked for, inside the thread's transaction if one is open.
 */
public record Select(Database database, Function<Handle, Query> query) {
  public <T> List<T> list(Class<T> column) {
    return database.read(handle -> query.apply(handle).mapTo(column).list());
  }

  public <T> List<T> list(RowMapper<T> mapper) {
    return database.read(handle -> query.apply(handle).map(mapper).list());
  }

  /** Throws if there are several rows. */
  public <T> Optional<T> find(Class<T> column) {
    return database.read(handle -> query.apply(handle).mapTo(column).findOne());
  }

  public <T> Optional<T> find(RowMapper<T> mapper) {
    return database.read(handle -> query.apply(handle).map(mapper).findOne());
  }

  /** Throws unless there is exactly one row. */
  public <T> T one(Class<T> column) {
    return find(column).orElseThrow();
  }

  public <T> T one(RowMapper<T> mapper) {
    return find(mapper).orElseThrow();
  }
}
