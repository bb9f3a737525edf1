package dev.postern.document;

import com.google.protobuf.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as people type them, and conversions to and from protobuf's time types. */
public final class Times {
  private static final Pattern PART =
      Pattern.compile(
          "\\s*(\\d{1,9}(?:\\.\\d{1,9})?)\\s*(ms|milliseconds?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?)(?![a-z])\\s*");
  private static final Duration LONGEST = Duration.ofDays(3650);

  private Times() {}

  /**
   * Reads 90s, 2m, 1h30m and the like. A bare number is refused, since its unit would be a guess.
   */
  public static Duration parse(String text) {
    Matcher part = PART.matcher(text.toLowerCase(Locale.ROOT));
    double millis = 0;
    do {
      if (!part.lookingAt()) {
        throw new InvalidInputException("must be a duration with a unit, such as 90s, 2m or 1h");
      }
      millis += Double.parseDouble(part.group(1)) * unit(part.group(2)).toMillis();
      part.region(part.end(), part.regionEnd());
    } while (part.regionStart() < part.regionEnd());
    if (millis > LONGEST.toMillis()) {
      throw new InvalidInputException("must be at most ten years");
    }
    return Duration.ofMillis(Math.round(millis));
  }

  private static Duration unit(String name) {
    return switch (name.charAt(0)) {
      case 'd' -> Duration.ofDays(1);
      case 'h' -> Duration.ofHours(1);
      case 's' -> Duration.ofSeconds(1);
      default ->
          name.equals("ms") || name.startsWith("mil")
              ? Duration.ofMillis(1)
              : Duration.ofMinutes(1);
    };
  }

  /** In the largest unit that loses nothing. */
  public static String format(Duration duration) {
    long millis = duration.toMillis();
    for (String name : List.of("h", "m", "s")) {
      long size = unit(name).toMillis();
      if (millis != 0 && millis % size == 0) {
        return millis / size + name;
      }
    }
    return millis + "ms";
  }

  public static com.google.protobuf.Duration toProto(Duration duration) {
    return com.google.protobuf.Duration.newBuilder()
        .setSeconds(duration.toSeconds())
        .setNanos(duration.toNanosPart())
        .build();
  }

  public static Timestamp toProto(Instant instant) {
    return Timestamp.newBuilder()
        .setSeconds(instant.getEpochSecond())
        .setNanos(instant.getNano())
        .build();
  }

  public static Duration toDuration(com.google.protobuf.Duration duration) {
    return Duration.ofSeconds(duration.getSeconds(), duration.getNanos());
  }

  public static Instant toInstant(Timestamp time) {
    return Instant.ofEpochSecond(time.getSeconds(), time.getNanos());
  }
}
