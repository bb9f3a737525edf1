package dev.postern.support.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.document.Labels;
import dev.postern.proto.ArtifactKind;
import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The names, types and sizes that artifacts may have. */
public final class Artifacts {
  public static final long MAX_BYTES = 2L << 30;
  public static final int MAX_PER_JOB = 2000;

  /** In characters. Each finding and a failure may have one, on top of {@link #MAX_PER_JOB}. */
  public static final int MAX_EXCERPT = 2000;

  public static final int CHUNK_BYTES = 256 * 1024;

  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}._-]{0,99}");
  private static final int LONGEST_STEM = 60;

  /** Of one log, while it is being written. The rest comes with the whole log. */
  public static final int MAX_LIVE_BYTES = 4 << 20;

  /**
   * The log that is closed before a browser starts. Any later one may repeat a credential that only
   * the browser will learn.
   */
  public static final String LIVE_LOG = "setup.log";

  private Artifacts() {}

  /** True of a name that is one ordinary file name on any system and needs no quoting. */
  public static boolean isPlainName(String name) {
    return NAME.matcher(name).matches() && name.getBytes(UTF_8).length <= 255;
  }

  /** A plain name like the one wanted, that {@code taken} does not hold in any letter case. */
  public static String plainName(String wanted, ArtifactKind kind, Collection<String> taken) {
    String extension = format(kind).extension();
    String stem =
        (wanted.endsWith(extension)
                ? wanted.substring(0, wanted.length() - extension.length())
                : wanted)
            .replaceAll("[^\\p{L}\\p{N}._-]+", "-")
            .replaceAll("^[.-]+|-+$", "");
    stem =
        stem.isEmpty()
            ? Labels.of(kind)
            : stem.substring(
                0,
                stem.offsetByCodePoints(
                    0, Math.min(LONGEST_STEM, stem.codePointCount(0, stem.length()))));
    Set<String> used = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    used.addAll(taken);
    String name = stem + extension;
    for (int number = 2; used.contains(name); number++) {
      name = stem + "-" + number + extension;
    }
    return name;
  }

  public static boolean isPixels(ArtifactKind kind) {
    return kind == ArtifactKind.ARTIFACT_KIND_SCREENSHOT
        || kind == ArtifactKind.ARTIFACT_KIND_VIDEO;
  }

  public static String mediaType(ArtifactKind kind) {
    return format(kind).mediaType();
  }

  private record Format(String extension, String mediaType) {}

  private static Format format(ArtifactKind kind) {
    return switch (kind) {
      case ARTIFACT_KIND_LOG, ARTIFACT_KIND_CONSOLE -> new Format(".log", "text/plain");
      case ARTIFACT_KIND_ACCESSIBILITY,
          ARTIFACT_KIND_STEP,
          ARTIFACT_KIND_NETWORK,
          ARTIFACT_KIND_LISTING,
          ARTIFACT_KIND_SEARCH,
          ARTIFACT_KIND_FILE,
          ARTIFACT_KIND_EDIT,
          ARTIFACT_KIND_COMMAND,
          ARTIFACT_KIND_EXCERPT,
          ARTIFACT_KIND_PROMPT ->
          new Format(".txt", "text/plain");
      case ARTIFACT_KIND_PATCH -> new Format(".patch", "text/plain");
      case ARTIFACT_KIND_SCRIPT -> new Format(".yaml", "text/plain");
      case ARTIFACT_KIND_VIDEO -> new Format(".webm", "video/webm");
      case ARTIFACT_KIND_TRACE -> new Format(".zip", "application/zip");
      case ARTIFACT_KIND_HAR -> new Format(".har", "application/json");
      case ARTIFACT_KIND_SCREENSHOT -> new Format(".png", "image/png");
      case ARTIFACT_KIND_UNSPECIFIED, UNRECOGNIZED ->
          new Format(".bin", "application/octet-stream");
    };
  }
}
