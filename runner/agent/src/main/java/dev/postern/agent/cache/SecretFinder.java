package dev.postern.agent.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.postern.support.job.Secrets;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** Looks for secrets in a stream, in one pass however many there are. */
final class SecretFinder {
  private static final int WINDOW = Long.BYTES;
  private static final int SLOT_BITS = 20;

  /** The secrets, by their last eight bytes. */
  private final ListMultimap<Long, byte[]> secrets = ArrayListMultimap.create();

  private final boolean[] likely = new boolean[1 << SLOT_BITS];
  private final byte[] recent;
  private long seen;
  private long window;

  /**
   * A value that is shorter than eight bytes, or one plain word such as "production", is in most
   * packages, and is passed over.
   */
  SecretFinder(List<String> values) {
    int longest = WINDOW;
    for (String value : Secrets.parts(values)) {
      byte[] bytes = value.getBytes(UTF_8);
      if (bytes.length >= WINDOW && !value.matches("[a-z]{8,12}")) {
        long end = ByteBuffer.wrap(bytes).getLong(bytes.length - WINDOW);
        secrets.put(end, bytes);
        likely[slot(end)] = true;
        longest = Math.max(longest, bytes.length);
      }
    }
    recent = new byte[Integer.highestOneBit(longest) * 2];
  }

  private static int slot(long window) {
    return (int) ((window * 0x9e3779b97f4a7c15L) >>> (Long.SIZE - SLOT_BITS));
  }

  /** Takes the next bytes. */
  void check(byte[] bytes, int length) throws Archives.Rejected {
    for (int index = secrets.isEmpty() ? length : 0; index < length; index++) {
      recent[(int) (seen++ & (recent.length - 1))] = bytes[index];
      window = (window << Byte.SIZE) | (bytes[index] & 0xff);
      if (likely[slot(window)] && secrets.get(window).stream().anyMatch(this::hasJustEnded)) {
        throw new Archives.Rejected("a file in it holds one of the job's secrets");
      }
    }
  }

  private boolean hasJustEnded(byte[] secret) {
    return IntStream.range(0, secret.length)
        .allMatch(index ->
            secret[index] == recent[(int) ((seen - secret.length + index) & (recent.length - 1))]);
  }
}
