package dev.postern.controller.release;

import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SealedStreams;
import dev.postern.support.storage.SecretBox;
import dev.postern.support.storage.WriteBehind;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Artifacts' bytes, each in an encrypted file. */
final class Vault {
  private final Path directory;
  private final SealedStreams streams;

  Vault(Path directory, SecretBox secrets) {
    this.directory = directory;
    streams = new SealedStreams(secrets);
  }

  /** The file is on disk once the result is closed. */
  OutputStream create(String id) throws IOException {
    Path file = directory.resolve(id);
    WriteBehind behind = new WriteBehind(file);
    return streams.seal(
        new FilterOutputStream(Files.newOutputStream(file)) {
          @Override
          public void write(byte[] bytes, int start, int length) throws IOException {
            out.write(bytes, start, length);
            behind.wrote(length);
          }

          @Override
          public void close() throws IOException {
            out.close();
            behind.await();
            PrivateFiles.sync(file);
          }
        },
        id);
  }

  InputStream open(String id) throws IOException {
    return streams.open(Files.newInputStream(directory.resolve(id)), id);
  }

  void delete(String id) throws IOException {
    Files.deleteIfExists(directory.resolve(id));
  }

  List<String> ids() throws IOException {
    return Directories.list(directory).stream()
        .map(file -> String.valueOf(file.getFileName()))
        .toList();
  }
}
