package dev.postern.agent.app;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.function.ObjIntConsumer;

/** A named pipe that a command writes and the agent reads without ever waiting on it. */
final class OutputPipe implements Closeable {
  /** Linux's largest pipe by default: all that a finished command can have left in it. */
  private static final int PIPE_BYTES = 1 << 20;

  private final byte[] buffer = new byte[64 * 1024];

  /** Open for writing too, so that the pipe neither blocks on opening nor ends between commands. */
  private final RandomAccessFile pipe;

  private final InputStream in;

  OutputPipe(Path file) throws IOException {
    pipe = new RandomAccessFile(file.toFile(), "rw");
    in = new FileInputStream(pipe.getFD());
  }

  /** Hands on what is in the pipe now, and says how much that was. */
  @CanIgnoreReturnValue
  int drain(ObjIntConsumer<byte[]> to) throws IOException {
    int moved = 0;
    for (int waiting = in.available();
        waiting > 0 && moved < PIPE_BYTES;
        waiting = in.available()) {
      int length = in.read(buffer, 0, Math.min(waiting, buffer.length));
      moved += length;
      to.accept(buffer, length);
    }
    return moved;
  }

  @Override
  public void close() throws IOException {
    pipe.close();
  }
}
