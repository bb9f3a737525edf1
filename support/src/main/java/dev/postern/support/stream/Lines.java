package dev.postern.support.stream;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;

/** For a reader who has had a log's first lines as they were written. */
public final class Lines {
  private Lines() {}

  public static InputStream skip(InputStream in, long count) throws IOException {
    InputStream rest = new BufferedInputStream(in);
    long left = count;
    for (int next = 0; left > 0 && next >= 0; left -= next == '\n' ? 1 : 0) {
      next = rest.read();
    }
    return rest;
  }
}
