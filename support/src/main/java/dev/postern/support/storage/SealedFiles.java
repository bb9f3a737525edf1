package dev.postern.support.storage;

import com.google.protobuf.ByteString;
import dev.postern.support.Ids;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * Files that are encrypted if there is a key. Each opens only under the name that it was written
 * with.
 */
public record SealedFiles(Optional<SealedStreams> encryption) {
  /** The file exists only once it is whole. */
  public void write(Path file, String name, ByteString content) throws IOException {
    Path draft = file.resolveSibling("." + Ids.next());
    try (OutputStream plain = Files.newOutputStream(draft);
        OutputStream out = encryption.map(streams -> streams.seal(plain, name)).orElse(plain)) {
      content.writeTo(out);
    }
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  public InputStream open(Path file, String name) throws IOException {
    InputStream in = Files.newInputStream(file);
    return encryption.map(streams -> streams.open(in, name)).orElse(in);
  }
}
