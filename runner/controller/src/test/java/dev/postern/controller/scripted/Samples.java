package dev.postern.controller.scripted;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteSource;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Random;

/** Content for benchmarks, the same in every run. */
public final class Samples {
  private Samples() {}

  /** A mebibyte like a build's output, with package names, URLs, times and digests. */
  public static byte[] log() {
    Random random = new Random(1);
    StringBuilder text = new StringBuilder();
    while (text.length() < 1 << 20) {
      text.append(
              "npm http fetch GET 200 https://npm.corp.example/@shop/part-%d/-/part-1.%d.0.tgz %dms (cache miss)\n"
                  .formatted(random.nextInt(999), random.nextInt(40), random.nextInt(900)))
          .append(
              "2026-01-05T10:%02d:07.%03dZ INFO compiled src/pages/page%d.tsx as %016x with react@19.1.0\n"
                  .formatted(
                      random.nextInt(60),
                      random.nextInt(1000),
                      random.nextInt(99),
                      random.nextLong()));
    }
    return text.substring(0, 1 << 20).getBytes(UTF_8);
  }

  /** A mebibyte that starts as a PNG file does. */
  static byte[] picture() {
    byte[] bytes = new byte[1 << 20];
    new Random(1).nextBytes(bytes);
    ByteBuffer.wrap(bytes).putLong(0x89504e470d0a1a0aL);
    return bytes;
  }

  static InputStream repeated(byte[] block, int times) throws IOException {
    return ByteSource.concat(Collections.nCopies(times, ByteSource.wrap(block))).openStream();
  }
}
