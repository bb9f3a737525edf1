package dev.postern.agent.browser.page;

import com.google.common.collect.Comparators;
import dev.postern.agent.browser.page.PendingWork.Kind;
import java.time.Duration;
import java.util.Optional;

/**
 * What a step waits for, and so which of a page's pending work is worth waiting for. It does no
 * I/O.
 */
public enum Wait {
  /** For something that is not true yet. */
  CHANGE,
  /** For something that may well never come, and that the step can do without. */
  BRIEF,
  /** Before an input, for the scripts that may listen to it. */
  SCRIPTS,
  /** After the last input, for a request that a timer of its own may yet make. */
  SAVE,
  /** Before something that held all along is believed. */
  STEADY,
  /**
   * Before an absence is believed. The next input may be meant for a toast, which must not be
   * waited out.
   */
  ABSENCE_BEFORE_INPUT,
  /** Before an absence is believed, with no input to follow. */
  ABSENCE;

  public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(1);

  /** A page that has not changed for this long, and has no work, will not change by itself. */
  static final Duration IDLE = Duration.ofMillis(750);

  /** How long a person takes between two actions. */
  static final Duration THINK_TIME = Duration.ofSeconds(2);

  private static final Duration BETWEEN_CHANGES = Duration.ofMillis(100);
  private static final Duration SHORT = Duration.ofSeconds(5);
  private static final Duration LONG = Duration.ofSeconds(10);
  private static final Duration LONGEST_TIMER = Duration.ofSeconds(30);

  /**
   * How a wait stands.
   *
   * @param waited since it began
   * @param sinceEnding since the page last had work that renews the wait
   * @param timeout the step's, if one is set
   * @param looksBusy whether the page shows a spinner or the like
   */
  record Progress(
      Duration waited, Duration sinceEnding, Optional<Duration> timeout, boolean looksBusy) {
    private Duration atLeast(Duration least) {
      return Comparators.max(least, timeout.orElse(least));
    }
  }

  boolean isFor(PendingWork work, Progress now) {
    return switch (this) {
      case CHANGE -> mayChange(work, now);
      case BRIEF ->
          isUnder(now.waited(), LONGEST_TIMER)
              && switch (work.kind()) {
                case CODE -> true;
                case ANSWER, REPLY, BACKGROUND ->
                    isUnder(now.sinceEnding(), SHORT) && isUnder(work.age(), LONG);
                case TIMER, ANIMATION ->
                    isUnder(work.length(), SHORT) && isUnder(now.waited(), LONG);
                case CHANGE -> isUnder(work.age(), IDLE) && isUnder(now.sinceEnding(), SHORT);
              };
      case SCRIPTS -> work.kind() == Kind.CODE;
      case SAVE ->
          work.ofInput()
              && work.kind() != Kind.CHANGE
              && work.kind() != Kind.ANIMATION
              && mayUndo(work, now, THINK_TIME, false);
      case STEADY -> mayUndo(work, now, THINK_TIME, false);
      case ABSENCE_BEFORE_INPUT -> mayUndo(work, now, THINK_TIME, true);
      case ABSENCE -> mayUndo(work, now, now.atLeast(LONG), true);
    };
  }

  /** True if what follows this work is waited for as long as what was there at first. */
  boolean isRenewedBy(PendingWork work) {
    return switch (work.kind()) {
      case CODE -> true;
      case ANSWER -> this != BRIEF;
      // A carousel animates for ever, and only the other waits have an end to their timers.
      case TIMER, ANIMATION -> this != BRIEF && this != CHANGE;
      case REPLY, BACKGROUND, CHANGE -> false;
    };
  }

  private static boolean mayChange(PendingWork work, Progress now) {
    boolean keepsWaiting =
        now.looksBusy()
            || now.timeout().isPresent()
            || isUnder(
                now.sinceEnding(),
                work.ofInput() && work.kind() != Kind.CHANGE ? LONG.multipliedBy(2) : LONG);
    return switch (work.kind()) {
      case CODE, ANSWER -> true;
      case TIMER, ANIMATION -> isUnder(work.length(), now.atLeast(LONGEST_TIMER));
      case REPLY, BACKGROUND -> keepsWaiting;
      case CHANGE -> keepsWaiting && isUnder(work.age(), IDLE);
    };
  }

  /**
   * A request that the page made by itself, and that it shows no sign of waiting for, may be a long
   * poll.
   */
  private static boolean mayUndo(
      PendingWork work, Progress now, Duration horizon, boolean awaitsAnswers) {
    return switch (work.kind()) {
      case CODE -> true;
      case ANSWER ->
          awaitsAnswers
              ? work.ofInput() || now.looksBusy() || isUnder(work.age(), now.atLeast(LONG))
              : isUnder(work.age(), THINK_TIME);
      case REPLY ->
          isUnder(now.waited(), horizon)
              && isUnder(work.age(), work.ofInput() ? SHORT : THINK_TIME);
      case TIMER, ANIMATION ->
          isUnder(work.length(), horizon)
              && (isUnder(now.waited(), horizon) || isUnder(work.age(), horizon))
              && isUnder(now.waited(), now.atLeast(LONGEST_TIMER));
      case BACKGROUND ->
          awaitsAnswers
              && work.ofInput()
              && (now.looksBusy()
                  || (isUnder(work.age(), horizon) && isUnder(now.waited(), horizon)));
      case CHANGE -> isUnder(work.age(), BETWEEN_CHANGES) && isUnder(now.sinceEnding(), IDLE);
    };
  }

  private static boolean isUnder(Duration time, Duration limit) {
    return time.compareTo(limit) < 0;
  }
}
