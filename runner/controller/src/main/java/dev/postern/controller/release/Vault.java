package dev.postern.controller.release;

import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SecretBox;
import dev.postern.support.stream.ChunkStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Artifacts' bytes, encrypted in chunks. A chunk is bound to its file, its place and whether it is
 * last.
 */
final class Vault {
  private static final int CHUNK_BYTES = 256 * 1024;

  private final Path directory;
  private final SecretBox secrets;

  Vault(Path directory, SecretBox secrets) {
    this.directory = directory;
    this.secrets = secrets;
  }

  /** The file is on disk once the result is closed. */
  OutputStream create(String id) throws IOException {
    return new Sealing(id);
  }

  InputStream open(String id) throws IOException {
    DataInputStream file = new DataInputStream(Files.newInputStream(directory.resolve(id)));
    return new ChunkStream() {
      private long index;
      private boolean last;

      @Override
      protected Optional<ByteBuffer> next() throws IOException {
        if (last) {
          return Optional.empty();
        }
        try {
          last = file.readBoolean();
          byte[] sealed = file.readNBytes(Math.clamp(file.readInt(), 0, 2 * CHUNK_BYTES));
          return Optional.of(ByteBuffer.wrap(secrets.open(sealed, place(id, index++, last))));
        } catch (EOFException | IllegalStateException | IllegalArgumentException _) {
          throw new Damaged(id);
        }
      }

      @Override
      public void close() throws IOException {
        file.close();
      }
    };
  }

  void delete(String id) throws IOException {
    Files.deleteIfExists(directory.resolve(id));
  }

  List<String> ids() throws IOException {
    return Directories.list(directory).stream()
        .map(file -> String.valueOf(file.getFileName()))
        .toList();
  }

  private static String place(String id, long index, boolean last) {
    return id + " " + index + " " + last;
  }

  /** Counts as missing, since its bytes will never be had. */
  private static final class Damaged extends NoSuchFileException {
    private static final long serialVersionUID = 1;

    Damaged(String id) {
      super(id, null, "the stored artifact is damaged");
    }
  }

  private final class Sealing extends OutputStream {
    private final String id;
    private final DataOutputStream file;
    private final ByteArrayOutputStream chunk = new ByteArrayOutputStream();
    private long index;
    private boolean closed;

    Sealing(String id) throws IOException {
      this.id = id;
      file = new DataOutputStream(Files.newOutputStream(directory.resolve(id)));
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) throws IOException {
      for (int taken = 0; taken < length; ) {
        int count = Math.min(length - taken, CHUNK_BYTES - chunk.size());
        chunk.write(bytes, start + taken, count);
        taken += count;
        if (chunk.size() == CHUNK_BYTES) {
          seal(false);
        }
      }
    }

    private void seal(boolean last) throws IOException {
      byte[] sealed = secrets.seal(chunk.toByteArray(), place(id, index++, last));
      file.writeBoolean(last);
      file.writeInt(sealed.length);
      file.write(sealed);
      chunk.reset();
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        try (file) {
          seal(true);
        }
        PrivateFiles.sync(directory.resolve(id));
      }
    }
  }
}
