package dev.postern.cli.options;

import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import picocli.CommandLine.Option;

/** The --since and --until of a command. */
public final class Period {
  private Instant since = Instant.MIN;
  private Instant until = Instant.MAX;

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "From this date (2030-01-31, UTC), time (2030-01-31T12:00:00Z) or age (7d).")
  void since(String text) {
    since = parse("--since", text, Duration.ZERO, Instant.now());
  }

  @Option(
      names = "--until",
      paramLabel = "WHEN",
      description = "Up to this time, or to the end of this date.")
  void until(String text) {
    until = parse("--until", text, Duration.ofDays(1), Instant.now());
  }

  boolean contains(Instant time) {
    if (since.isAfter(until)) {
      throw new InvalidInputException("--since is later than --until");
    }
    return !time.isBefore(since) && time.isBefore(until);
  }

  public static Instant parse(String option, String text, Duration intoDay, Instant now) {
    try {
      if (text.matches("\\d{4}-\\d\\d-\\d\\d")) {
        return LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant().plus(intoDay);
      }
      return text.contains(":")
          ? OffsetDateTime.parse(text.replace(' ', 'T')).toInstant()
          : now.minus(Times.parse(text));
    } catch (DateTimeParseException | InvalidInputException _) {
      throw new InvalidInputException(
          option
              + " must be a date (2030-01-31), a time with its zone (2030-01-31T12:00:00Z) or an age (7d)");
    }
  }
}
