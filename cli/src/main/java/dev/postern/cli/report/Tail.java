package dev.postern.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.util.Arrays;

/** Keeps the last bytes written to it. */
public final class Tail extends OutputStream {
  private final int limit;
  private byte[] kept = new byte[0];

  public Tail(int limit) {
    this.limit = limit;
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int start, int length) {
    int keep = Math.clamp(limit - (long) length, 0, kept.length);
    byte[] next = Arrays.copyOfRange(kept, kept.length - keep, kept.length + length);
    System.arraycopy(bytes, start, next, keep, length);
    kept = next;
  }

  public String text() {
    return new String(kept, UTF_8);
  }
}
