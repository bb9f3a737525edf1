package dev.postern.gateway.tunnel;

import dev.postern.gateway.changes.Changes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/**
 * Pushes work, cancellations and revocations to this replica's runners when there is word of a
 * change.
 */
public record Dispatcher(Connections connections, Changes changes) {
  /** Returns only by throwing. */
  public void run() throws InterruptedException {
    for (Predicate<String> changed = _ -> true; ; changed = changes.awaitTenants()) {
      Predicate<String> concerned = changed;
      List<Connection> hungry =
          new ArrayList<>(
              connections.all().stream()
                  .filter(each -> concerned.test(each.runner().tenant()))
                  .toList());
      // In random order and one job a turn, so that runners share their pool's work and no tenant
      // waits for another's.
      Collections.shuffle(hungry);
      hungry.forEach(Connection::passOnCancellations);
      hungry.stream()
          .filter(Connection::offerOne)
          .map(each -> each.runner().tenant())
          .distinct()
          .forEach(changes::lookAt);
    }
  }
}
