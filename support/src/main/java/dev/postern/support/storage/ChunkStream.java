package dev.postern.support.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;

/** Reads a sequence of chunks as one stream. */
public abstract class ChunkStream extends InputStream {
  private ByteBuffer chunk = ByteBuffer.allocate(0);
  private boolean ended;

  /** Empty at the end. */
  protected abstract Optional<ByteBuffer> next() throws IOException;

  @Override
  public int read() throws IOException {
    return fill() ? chunk.get() & 0xff : -1;
  }

  @Override
  public int read(byte[] bytes, int start, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, chunk.remaining());
    chunk.get(bytes, start, count);
    return count;
  }

  private boolean fill() throws IOException {
    while (!chunk.hasRemaining() && !ended) {
      Optional<ByteBuffer> next = next();
      ended = next.isEmpty();
      chunk = next.orElse(chunk);
    }
    return chunk.hasRemaining();
  }
}
