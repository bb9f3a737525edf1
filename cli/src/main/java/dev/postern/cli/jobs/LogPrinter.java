package dev.postern.cli.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.support.page.Pages;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;

/** Prints a log by whole lines, with nothing in them that could repaint a terminal. */
final class LogPrinter extends OutputStream {
  private static final int LONGEST_LINE = 1 << 20;

  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private long printed;
  private long toSkip;

  /**
   * What comes next is the same log from its start, so the lines that were printed are passed over.
   */
  void startAgain() {
    line.reset();
    toSkip = printed;
  }

  @Override
  public void write(int value) {
    if (toSkip > 0) {
      toSkip -= value == '\n' ? 1 : 0;
      return;
    }
    line.write(value);
    if (value == '\n' || line.size() > LONGEST_LINE) {
      printed += value == '\n' ? 1 : 0;
      close();
    }
  }

  @Override
  public void write(byte[] bytes, int start, int length) {
    for (int at = start; at < start + length; at++) {
      write(bytes[at]);
    }
  }

  @Override
  public void close() {
    System.out.print(Pages.plain(line.toString(UTF_8)));
    line.reset();
  }
}
