package dev.postern.agent.browser.page;

import com.google.common.base.Enums;
import dev.postern.agent.browser.access.StepFailure;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Something that could still change a page.
 *
 * @param description for a finding, such as "a timer of 6 s"
 * @param length of a timer, from when it was set
 * @param ofInput whether it began with the latest input
 */
record PendingWork(Kind kind, String description, Duration length, Duration age, boolean ofInput) {
  enum Kind {
    /** The page's own next document, scripts and styles, while they arrive. */
    CODE,
    /** A request that has not been answered. */
    ANSWER,
    /** A message to a worker or a socket. There may never be a reply. */
    REPLY,
    /** A script's timer, which ends by itself. */
    TIMER,
    /** It ends by itself too, and asks nothing of a server. */
    ANIMATION,
    /** What has no end: a clock, a poll, a stream, an open socket, a picture that is late. */
    BACKGROUND,
    /** The latest change of the page, or the latest end of a request. */
    CHANGE
  }

  PendingWork(Kind kind, String description, Duration age, boolean ofInput) {
    this(kind, description, Duration.ZERO, age, ofInput);
  }

  /** From watch.js, whose page could have put anything there. So none of its words are kept. */
  static Optional<PendingWork> parse(@Nullable Object reported) {
    if (!(reported instanceof Map<?, ?> fields
        && fields.get("length") instanceof Number millis
        && fields.get("age") instanceof Number age)) {
      return Optional.empty();
    }
    Duration length = Duration.ofMillis(millis.intValue());
    String description =
        switch (String.valueOf(fields.get("what"))) {
          case "timer" -> "a timer of " + StepFailure.seconds(length);
          case "animation" -> "an animation of " + StepFailure.seconds(length);
          case "repetition" -> "a timer that repeats";
          case "reply" -> "a reply from a socket or a worker";
          case "socket" -> "an open WebSocket";
          case "media" -> "a video or a sound that plays";
          case "load" -> "its load event";
          case "script" -> "a script that was still running";
          default -> "changes of the page";
        };
    return Enums.getIfPresent(Kind.class, String.valueOf(fields.get("kind")))
        .toJavaUtil()
        .map(kind ->
            new PendingWork(
                kind,
                description,
                length,
                Duration.ofMillis(age.intValue()),
                Objects.equals(fields.get("ofInput"), true)));
  }
}
