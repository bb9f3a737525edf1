package dev.postern.controller.release;

import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SecretBox;
import dev.postern.support.storage.WriteBehind;
import dev.postern.support.stream.ChunkStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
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
      private ByteBuffer sealed = ByteBuffer.allocate(0);
      private ByteBuffer plain = ByteBuffer.allocate(0);

      @Override
      protected Optional<ByteBuffer> next() throws IOException {
        if (last) {
          return Optional.empty();
        }
        try {
          last = file.readBoolean();
          int length = Math.clamp(file.readInt(), 0, 2 * CHUNK_BYTES);
          sealed = emptied(sealed, length).limit(length);
          plain = emptied(plain, length);
          file.readFully(sealed.array(), 0, length);
          secrets.open(sealed, plain, place(id, index++, last));
          return Optional.of(plain.flip());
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

  /**
   * The same buffer if it has room, since a large artifact would otherwise keep the collector busy.
   */
  private static ByteBuffer emptied(ByteBuffer buffer, int length) {
    return buffer.capacity() < length ? ByteBuffer.allocate(length) : buffer.clear();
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

  private static final class Chunk extends ByteArrayOutputStream {
    ByteBuffer bytes() {
      return ByteBuffer.wrap(buf, 0, count);
    }
  }

  private final class Sealing extends OutputStream {
    private final String id;
    private final OutputStream file;
    private final WriteBehind behind;
    private final Chunk chunk = new Chunk();
    private ByteBuffer record = ByteBuffer.allocate(0);
    private long index;
    private boolean closed;

    Sealing(String id) throws IOException {
      this.id = id;
      file = Files.newOutputStream(directory.resolve(id));
      behind = new WriteBehind(directory.resolve(id));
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
      int length = chunk.size() + SecretBox.OVERHEAD;
      record =
          emptied(record, 1 + Integer.BYTES + length).put((byte) (last ? 1 : 0)).putInt(length);
      secrets.seal(chunk.bytes(), record, place(id, index++, last));
      file.write(record.array(), 0, record.position());
      behind.wrote(length);
      chunk.reset();
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        try (file) {
          seal(true);
        }
        behind.await();
        PrivateFiles.sync(directory.resolve(id));
      }
    }
  }
}
