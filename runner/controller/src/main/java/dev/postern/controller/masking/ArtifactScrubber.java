package dev.postern.controller.masking;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import com.google.common.primitives.Bytes;
import dev.postern.proto.ArtifactKind;
import dev.postern.support.Colours;
import dev.postern.support.Ids;
import dev.postern.support.job.Artifacts;
import dev.postern.support.masking.Scrubber;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** Cleans an artifact in the way that its kind needs. A kind with no way is withheld. */
public final class ArtifactScrubber {
  static final int MAX_PART_BYTES = 32 << 20;
  private static final int MAX_ENTRIES = 50_000;
  private static final byte[] PNG = HexFormat.of().parseHex("89504e470d0a1a0a");
  private static final byte[] WEBM = HexFormat.of().parseHex("1a45dfa3");

  /** A trace names each body by its SHA-1, from which a short secret could be guessed. */
  private static final Pattern BODY_NAME =
      Pattern.compile("(resources/)?([0-9a-f]{40})(\\.\\w{1,10})?");

  private final Scrubber scrubber;
  private final boolean covers;
  private final HashFunction renaming = Hashing.hmacSha256(Ids.secret().getBytes(UTF_8));

  /**
   * {@code covers} says that the policy covers elements. Their data may be in any body, in any
   * shape, so no search could clean bodies of it.
   */
  public ArtifactScrubber(Scrubber scrubber, boolean covers) {
    this.covers = covers;
    this.scrubber = scrubber;
  }

  /** Closes {@code out} only if it succeeds. */
  public void scrub(ArtifactKind kind, InputStream in, OutputStream out)
      throws IOException, Uncleanable {
    switch (kind) {
      case ARTIFACT_KIND_LOG,
          ARTIFACT_KIND_CONSOLE,
          ARTIFACT_KIND_ACCESSIBILITY,
          ARTIFACT_KIND_STEP,
          ARTIFACT_KIND_NETWORK,
          ARTIFACT_KIND_LISTING,
          ARTIFACT_KIND_SEARCH,
          ARTIFACT_KIND_FILE,
          ARTIFACT_KIND_EDIT,
          ARTIFACT_KIND_COMMAND,
          ARTIFACT_KIND_EXCERPT,
          ARTIFACT_KIND_PROMPT,
          ARTIFACT_KIND_PATCH,
          ARTIFACT_KIND_SCRIPT -> {
        OutputStream clean = scrubber.stream(out);
        in.transferTo(clean);
        clean.close();
      }
      case ARTIFACT_KIND_SCREENSHOT -> pixels(PNG, "a PNG image", in, out);
      case ARTIFACT_KIND_VIDEO -> pixels(WEBM, "a WebM video", in, out);
      case ARTIFACT_KIND_HAR -> {
        JsonScrubber.scrub(in, out, scrubber::text, !covers);
        out.close();
      }
      case ARTIFACT_KIND_TRACE -> archive(in, out);
      case ARTIFACT_KIND_UNSPECIFIED, UNRECOGNIZED ->
          throw new Uncleanable("this runner does not know its kind");
    }
  }

  /** Only the format is checked, since the agent painted over secrets when it took the picture. */
  private static void pixels(byte[] signature, String format, InputStream in, OutputStream out)
      throws IOException, Uncleanable {
    if (!Arrays.equals(in.readNBytes(signature.length), signature)) {
      throw new Uncleanable("it is not " + format);
    }
    out.write(signature);
    in.transferTo(out);
    out.close();
  }

  /** Writes a new archive, so that nothing of the old one's comments or padding comes along. */
  private void archive(InputStream in, OutputStream out) throws IOException, Uncleanable {
    if (covers) {
      throw new Uncleanable("a trace holds whole pages, and the policy covers parts of them");
    }
    ZipInputStream source = new ZipInputStream(in);
    CountingInputStream expanded =
        new CountingInputStream(ByteStreams.limit(source, Artifacts.MAX_BYTES));
    ZipOutputStream target = new ZipOutputStream(out);
    int entries = 0;
    try {
      for (ZipEntry entry = source.getNextEntry(); entry != null; entry = source.getNextEntry()) {
        entry(entry.getName(), expanded, target);
        // Counted too, or skipping to the next entry could be made to take for ever.
        expanded.transferTo(OutputStream.nullOutputStream());
        if (++entries > MAX_ENTRIES || expanded.getCount() == Artifacts.MAX_BYTES) {
          throw new Uncleanable("it holds more than 50,000 files or 2 GiB");
        }
      }
    } catch (ZipException | EOFException | IllegalArgumentException _) {
      throw new Uncleanable("it is not a sound zip archive");
    }
    if (entries == 0) {
      throw new Uncleanable("it is not a sound zip archive");
    }
    target.close();
  }

  private void entry(String name, InputStream content, ZipOutputStream target)
      throws IOException, Uncleanable {
    if (name.matches("[\\w-]+\\.(trace|network|stacks)")) {
      target.putNextEntry(new ZipEntry(clean(name)));
      JsonScrubber.scrub(content, target, this::clean, true);
      return;
    }
    byte[] bytes = content.readNBytes(MAX_PART_BYTES + 1);
    // Anything else, such as an image or a compressed body, cannot be read, and is left out.
    if (bytes.length <= MAX_PART_BYTES
        && Utf8.isWellFormed(bytes)
        && Bytes.indexOf(bytes, (byte) 0) < 0
        && name.matches("resources/\\w[\\w@.-]*")) {
      target.putNextEntry(new ZipEntry(clean(name)));
      target.write(scrubber.text(new String(bytes, UTF_8)).getBytes(UTF_8));
    }
  }

  private String clean(String text) {
    Matcher body = BODY_NAME.matcher(text);
    return body.matches()
        ? text.replace(
            body.group(2), renaming.hashString(body.group(2), UTF_8).toString().substring(0, 40))
        // A diff in an error colours single letters of a secret.
        : scrubber.text(Colours.removeFrom(text));
  }
}
