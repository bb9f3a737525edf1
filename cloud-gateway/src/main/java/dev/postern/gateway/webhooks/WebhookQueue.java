package dev.postern.gateway.webhooks;

import dev.postern.document.Json;
import dev.postern.document.Times;
import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.changes.ChangeNotifier;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.WebhookEvent;
import dev.postern.support.Ids;
import dev.postern.support.database.Database;
import java.time.Duration;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Webhook calls that have not yet succeeded. Any replica may make one. */
public record WebhookQueue(
    Database database, Tenants tenants, ChangeNotifier notifier, InstantSource clock) {
  /**
   * Pauses start at a second and double up to six hours, so this many tries span about three days.
   */
  static final int MAX_TRIES = 26;

  private static final Duration LONGEST_PAUSE = Duration.ofHours(6);

  /** Longer than a call takes. If its replica dies, it is due again after this. */
  private static final Duration CLAIM = Duration.ofSeconds(30);

  record Delivery(String id, String tenant, String body, int tries) {}

  /** Joins the caller's transaction. It does nothing for a tenant with no webhook. */
  public void add(String tenant, String type, Job job) {
    if (tenants.find(tenant).filter(settings -> !settings.getWebhookUrl().isEmpty()).isPresent()) {
      WebhookEvent event =
          WebhookEvent.newBuilder()
              .setType(type)
              .setTimestamp(Times.toProto(clock.instant().truncatedTo(ChronoUnit.MILLIS)))
              .setTenant(tenant)
              .setData(job)
              .build();
      database.update(
          "INSERT INTO deliveries (id, tenant, body, due_at) VALUES (?, ?, ?, ?)",
          "msg_" + Ids.next(),
          tenant,
          Json.compact(event),
          clock.millis());
      notifier.deliveryAdded();
    }
  }

  public int pending() {
    return database.select("SELECT count(*) FROM deliveries").one(Integer.class);
  }

  /** Those that have failed for about four minutes or more. */
  public int failing() {
    return database.select("SELECT count(*) FROM deliveries WHERE tries > 8").one(Integer.class);
  }

  /** Claims the delivery that has been due longest, skipping the busy tenants. */
  Optional<Delivery> claim(List<String> busy) {
    return database.transaction(handle -> {
      Optional<Delivery> due =
          database
              .select(
                  "SELECT * FROM deliveries WHERE due_at <= ? AND tenant NOT IN (''"
                      + ", ?".repeat(busy.size())
                      + ") ORDER BY due_at LIMIT 1"
                      + database.skippingLocked(),
                  Stream.concat(Stream.of(clock.millis()), busy.stream()).toArray())
              .find((row, _) ->
                  new Delivery(
                      row.getString("id"),
                      row.getString("tenant"),
                      row.getString("body"),
                      row.getInt("tries") + 1));
      due.ifPresent(delivery -> postpone(delivery, CLAIM));
      return due;
    });
  }

  void failed(Delivery delivery) {
    if (delivery.tries() >= MAX_TRIES) {
      remove(delivery);
    } else {
      postpone(
          delivery,
          Collections.min(
              List.of(Duration.ofSeconds(1L << (delivery.tries() - 1)), LONGEST_PAUSE)));
    }
  }

  void remove(Delivery delivery) {
    database.update("DELETE FROM deliveries WHERE id = ?", delivery.id());
  }

  private void postpone(Delivery delivery, Duration pause) {
    database.update(
        "UPDATE deliveries SET tries = ?, due_at = ? WHERE id = ?",
        delivery.tries(),
        clock.millis() + pause.toMillis(),
        delivery.id());
  }
}
