package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.proto.ArtifactKind;
import dev.postern.proto.console.Item;
import dev.postern.support.page.Pages;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The start of an item as inert text. Images need none, and are shown as images. */
public record Preview(String text, boolean cut) {
  private static final int MAX_BYTES = 512 * 1024;

  static Preview of(Item item, InputStream content) throws IOException {
    if (item.getKind() != ArtifactKind.ARTIFACT_KIND_TRACE) {
      return new Preview(
          Pages.plain(new String(content.readNBytes(MAX_BYTES), UTF_8)),
          item.getSize() > MAX_BYTES);
    }
    StringBuilder names = new StringBuilder();
    ZipInputStream archive = new ZipInputStream(content);
    for (ZipEntry entry = archive.getNextEntry();
        entry != null && names.length() < MAX_BYTES;
        entry = archive.getNextEntry()) {
      names.append(entry.getName()).append('\n');
    }
    return new Preview(names.toString(), true);
  }
}
