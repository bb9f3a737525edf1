package dev.postern.agent.app;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;

/**
 * A server's standard input: a named pipe that stays open and empty, as a terminal does. esbuild
 * and Tailwind, among others, stop when their input ends.
 */
final class InputPipe {
  /** How long the input stays ended, so that a waiting reader gets to run and see that. */
  private static final Duration END = Duration.ofMillis(500);

  private final Path file;
  private RandomAccessFile writer;

  InputPipe(Path file) throws IOException {
    this.file = file;
    writer = open(file);
  }

  /** Opens it for reading too, so that opening does not block. */
  private static RandomAccessFile open(Path file) throws IOException {
    return new RandomAccessFile(file.toFile(), "rw");
  }

  Path file() {
    return file;
  }

  /** As Ctrl-D does: what reads now meets the end of its input, and what starts later does not. */
  synchronized void end() throws IOException, InterruptedException {
    writer.close();
    try {
      Thread.sleep(END);
    } finally {
      writer = open(file);
    }
  }
}
