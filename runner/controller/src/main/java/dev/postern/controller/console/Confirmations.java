package dev.postern.controller.console;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.UncheckedExecutionException;
import dev.postern.controller.identity.Person;
import dev.postern.controller.release.Approvals;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.Item;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;

/**
 * What recent decisions on the console's pages changed, so that the next page can name it. A form
 * that comes twice, as from a double click, is decided once and confirmed both times.
 */
final class Confirmations {
  private static final int MAX_ITEMS = 10_000;

  private final Approvals approvals;
  private final Cache<String, List<Item>> byKey =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_ITEMS)
          .<String, List<Item>>weigher((_, items) -> items.size())
          .build();

  Confirmations(Approvals approvals) {
    this.approvals = approvals;
  }

  /** Returns the key for {@link #find}. */
  String decide(Sessions.Session session, Person person, DecideRequest request) throws IOException {
    String key = Digests.of(session.formKey() + Digests.of(request.toByteArray()));
    try {
      byKey.get(key, () -> approvals.decide(person, request));
    } catch (ExecutionException | UncheckedExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfUnchecked(cause);
      throw new IOException(cause.getMessage(), cause);
    }
    return key;
  }

  /** Empty for a key that is unknown, or no longer kept. */
  List<Item> find(String key) {
    return requireNonNullElse(byKey.getIfPresent(key), List.of());
  }
}
