package dev.postern.controller.release;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.Timestamp;
import dev.postern.controller.identity.Person;
import dev.postern.controller.policy.LivePolicy;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.Statement;
import dev.postern.proto.tunnel.ReleaseRequest;
import dev.postern.support.RateLimiter;
import dev.postern.support.Statuses;
import dev.postern.support.job.Reasons;
import io.grpc.Status;
import java.time.Duration;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Records who asks for held items, and puts those in the queue. Nothing here can release one. */
public final class Requests {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final int ITEMS_PER_PERSON = 100;

  /** For all that come through the gateway, which could make up any number of names. */
  private static final int ITEMS_FROM_GATEWAY = 2000;

  private static final int MAX_PER_ITEM = 20;
  private static final int LONGEST_NAME = 300;

  private final Decisions decisions;
  private final LivePolicy policy;
  private final InstantSource clock;
  private final RateLimiter rates;

  Requests(Decisions decisions, LivePolicy policy, InstantSource clock) {
    this.decisions = decisions;
    this.policy = policy;
    this.clock = clock;
    rates = new RateLimiter(clock);
  }

  /** All of it takes effect, or none. Errors are gRPC statuses. */
  @CanIgnoreReturnValue
  public List<Item> fromConsole(Person person, List<String> ids, String reason) {
    if (ids.isEmpty() || ids.size() > ITEMS_PER_PERSON) {
      throw new InvalidInputException(
          ids.isEmpty()
              ? "choose at least one item"
              : "ask for at most " + ITEMS_PER_PERSON + " items at once");
    }
    Statement request =
        person.statement().setReason(Reasons.checked(reason)).setTime(now()).build();
    return decisions
        .database()
        .transaction(_ -> {
          List<Item> items =
              ids.stream()
                  .distinct()
                  .map(id ->
                      decisions
                          .artifacts()
                          .find(id)
                          .orElseThrow(() -> Statuses.notFound("there is no item " + id)))
                  .toList();
          Map<String, String> conflicts = new LinkedHashMap<>();
          items.forEach(item ->
              whyNot(item, request)
                  .ifPresent(why -> conflicts.put(item.getId(), Approvals.about(item, why))));
          if (!conflicts.isEmpty()) {
            throw new Conflicts(Status.FAILED_PRECONDITION, conflicts);
          }
          if (!allows("person " + person.name(), items, request, ITEMS_PER_PERSON)) {
            throw Statuses.exhausted(
                "one person may ask for " + ITEMS_PER_PERSON + " items in an hour");
          }
          return items.stream().map(item -> record(item, request)).toList();
        });
  }

  /**
   * Returns false if it is over the limit, and should come again later. What is not valid is passed
   * over. A request that someone's decision has overtaken is only recorded.
   */
  public boolean fromGateway(ReleaseRequest asked) {
    if (asked.getArtifactsCount() > ITEMS_PER_PERSON || asked.getId().length() > LONGEST_NAME) {
      return false;
    }
    Statement request =
        Statement.newBuilder()
            .setName(oneLine(asked.getRequester(), LONGEST_NAME))
            .setSubject(oneLine(asked.getSubject(), LONGEST_NAME))
            .setReason(oneLine(asked.getReason(), Reasons.MAX_LENGTH))
            .setTime(now())
            .setViaGateway(true)
            .build();
    return decisions
        .database()
        .transaction(_ -> {
          List<Item> items =
              asked.getArtifactsList().stream()
                  .distinct()
                  .flatMap(id -> decisions.artifacts().find(id).stream())
                  .filter(item ->
                      item.getOf().getJob().equals(asked.getJobId())
                          && item.getDestination().isEmpty()
                          && (whyNot(item, request).isEmpty() || item.hasDecidedAt()))
                  .toList();
          boolean allowed = allows("gateway", items, request, ITEMS_FROM_GATEWAY);
          if (allowed) {
            items.forEach(item -> record(item, request));
          }
          return allowed;
        });
  }

  private Optional<String> whyNot(Item item, Statement request) {
    return Approvals.whyNotHeld(item, clock.instant())
        .or(() ->
            Optional.of("has been asked for by " + MAX_PER_ITEM + " people, which is the limit")
                .filter(_ -> item.getRequestsCount() >= MAX_PER_ITEM && isNew(item, request)));
  }

  private boolean allows(String key, List<Item> items, Statement request, int perHour) {
    long count = items.stream().filter(item -> isNew(item, request)).count();
    return count == 0 || rates.allows(key, HOUR.dividedBy(perHour).multipliedBy(count), HOUR);
  }

  /** By the exact name, so that a namesake's request is not lost. */
  private static boolean isNew(Item item, Statement request) {
    return !request.getName().isEmpty()
        && item.getRequestsList().stream()
            .noneMatch(earlier ->
                Quorum.nameOf(earlier).equals(Quorum.nameOf(request))
                    && earlier.getSubject().equals(request.getSubject()));
  }

  @CanIgnoreReturnValue
  private Item record(Item item, Statement request) {
    if (!isNew(item, request)) {
      return item;
    }
    decisions
        .ledger()
        .append(
            Decisions.entry(item, policy.effective().hash())
                .setEvent(Happening.HAPPENING_REQUESTED)
                .setRequester(Quorum.nameOf(request))
                .setReason(request.getReason()));
    Item asked = item.toBuilder().addRequests(request).build();
    if (!item.hasDecidedAt()) {
      return decisions.enqueue(asked);
    }
    // So that the ledger has the request once, however often the gateway sends it.
    if (item.getRequestsCount() < MAX_PER_ITEM) {
      decisions.artifacts().amend(asked);
    }
    return asked;
  }

  private static String oneLine(String text, int longest) {
    return CharMatcher.whitespace().trimAndCollapseFrom(Ascii.truncate(text, longest, "…"), ' ');
  }

  private Timestamp now() {
    return Times.toProto(clock.instant().truncatedTo(ChronoUnit.MILLIS));
  }
}
