package dev.postern.support.storage;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Optional;

/**
 * Encrypts a stream of any length in chunks. A chunk is bound to the stream's id, its place and
 * whether it is last.
 */
public record SealedStreams(SecretBox secrets) {
  private static final int CHUNK_BYTES = 256 * 1024;

  /** Closing the result writes the last chunk, and closes {@code target}. */
  public OutputStream seal(OutputStream target, String id) {
    return new Sealing(target, id);
  }

  /** A read throws {@link NoSuchFileException} at a chunk that is damaged or missing. */
  public InputStream open(InputStream source, String id) {
    DataInputStream file = new DataInputStream(source);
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
          secrets.open(sealed, plain, owner(id, index++, last));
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

  /**
   * The same buffer if it has room, since a large artifact would otherwise keep the collector busy.
   */
  private static ByteBuffer emptied(ByteBuffer buffer, int length) {
    return buffer.capacity() < length ? ByteBuffer.allocate(length) : buffer.clear();
  }

  private static String owner(String id, long index, boolean last) {
    return id + " " + index + " " + last;
  }

  /** Counts as missing, since its bytes will never be had. */
  private static final class Damaged extends NoSuchFileException {
    private static final long serialVersionUID = 1;

    Damaged(String id) {
      super(id, null, "the stored bytes are damaged");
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

    private final Chunk chunk = new Chunk();
    private ByteBuffer record = ByteBuffer.allocate(0);
    private long index;
    private boolean closed;

    Sealing(OutputStream file, String id) {
      this.file = file;
      this.id = id;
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
      secrets.seal(chunk.bytes(), record, owner(id, index++, last));
      file.write(record.array(), 0, record.position());

      chunk.reset();
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        try (file) {
          seal(true);
        }
      }
    }
  }
}
