package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.console.Item;
import dev.postern.support.job.Artifacts;
import dev.postern.support.page.InvisibleCharacters;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * The start of an item as inert text. Images need none, and are shown as images.
 *
 * @param cut the item holds something that the text does not show
 */
public record Preview(String text, boolean cut) {
  private static final int MAX_BYTES = 512 * 1024;

  /** Room for an excerpt of 2,000 characters in any script. */
  private static final int SHORT_BYTES = 8 * 1024;

  /** Whether the queue itself has room for all of the item's text. */
  static boolean isShort(Item item) {
    return item.getSize() <= SHORT_BYTES
        && Artifacts.mediaType(item.getKind()).equals("text/plain");
  }

  static Preview of(Item item, InputStream content) throws IOException {
    if (item.getKind() == ArtifactKind.ARTIFACT_KIND_HAR) {
      return new Preview(InvisibleCharacters.reveal(HarText.of(content, MAX_BYTES)), true);
    }
    if (item.getKind() != ArtifactKind.ARTIFACT_KIND_TRACE) {
      byte[] bytes = content.readNBytes(MAX_BYTES);
      return new Preview(
          InvisibleCharacters.reveal(new String(bytes, UTF_8)),
          item.getSize() > MAX_BYTES || !Utf8.isWellFormed(bytes));
    }
    StringBuilder names = new StringBuilder();
    ZipInputStream archive = new ZipInputStream(content);
    for (ZipEntry entry = archive.getNextEntry();
        entry != null && names.length() < MAX_BYTES;
        entry = archive.getNextEntry()) {
      names.append(entry.getName()).append('\n');
    }
    return new Preview(InvisibleCharacters.reveal(names.toString()), true);
  }
}
