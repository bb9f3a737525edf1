package dev.postern.agent.network;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A DNS message with one question, as RFC 1035 lays it out, and its replies. */
final class DnsQuery {
  static final int NO_ERROR = 0;
  static final int SERVER_FAILURE = 2;
  static final int NO_SUCH_NAME = 3;

  private static final int HEADER_BYTES = 12;
  private static final int RECORD_BYTES = 12;
  private static final int MAX_LABEL_BYTES = 63;
  private static final int MAX_NAME_BYTES = 255;
  private static final int TTL_SECONDS = 5;
  private static final int REPLY = 0x8000;
  private static final int OPERATION = 0x7800;
  private static final int TRUNCATED = 0x0200;
  private static final int RECURSION_DESIRED = 0x0100;
  private static final int RECURSION_AVAILABLE = 0x0080;
  private static final short NAME_IN_QUESTION = (short) (0xC000 | HEADER_BYTES);
  private static final CharMatcher UNUSUAL =
      CharMatcher.inRange('!', '~').negate().or(CharMatcher.is('.'));

  private final byte[] throughQuestion;
  private final String name;

  private DnsQuery(byte[] throughQuestion, String name) {
    this.throughQuestion = throughQuestion;
    this.name = name;
  }

  /** Empty for anything but a well-formed query. */
  static Optional<DnsQuery> parse(byte[] message) {
    ByteBuffer bytes = ByteBuffer.wrap(message);
    if (message.length < HEADER_BYTES
        || (bytes.getShort(2) & (REPLY | OPERATION)) != 0
        || bytes.getShort(4) != 1) {
      return Optional.empty();
    }
    try {
      bytes.position(HEADER_BYTES);
      List<String> labels = new ArrayList<>();
      for (int length = bytes.get(); length != 0; length = bytes.get()) {
        if (length < 0
            || length > MAX_LABEL_BYTES
            || bytes.position() + length >= HEADER_BYTES + MAX_NAME_BYTES) {
          return Optional.empty();
        }
        byte[] label = new byte[length];
        bytes.get(label);
        labels.add(UNUSUAL.replaceFrom(new String(label, ISO_8859_1), '?'));
      }
      var _ = bytes.getInt();
      return Optional.of(
          new DnsQuery(Arrays.copyOf(message, bytes.position()), String.join(".", labels)));
    } catch (BufferUnderflowException _) {
      return Optional.empty();
    }
  }

  /** Printable, and in the letter case that was asked, in which a secret is still recognised. */
  String name() {
    return name;
  }

  int type() {
    return ByteBuffer.wrap(throughQuestion).getChar(throughQuestion.length - 4);
  }

  /** One that would be longer than the limit has no records, and tells the client to use TCP. */
  byte[] reply(int code, List<byte[]> records, int limit) {
    int size =
        throughQuestion.length
            + records.stream().mapToInt(data -> RECORD_BYTES + data.length).sum();
    boolean fits = size <= limit;
    ByteBuffer reply =
        ByteBuffer.allocate(fits ? size : throughQuestion.length).put(throughQuestion);
    int flags = REPLY | RECURSION_AVAILABLE | (reply.getShort(2) & RECURSION_DESIRED) | code;
    reply.putShort(2, (short) (fits ? flags : flags | TRUNCATED));
    reply.putShort(6, (short) (fits ? records.size() : 0)).putInt(8, 0);
    if (fits) {
      for (byte[] data : records) {
        reply.putShort(NAME_IN_QUESTION).put(throughQuestion, throughQuestion.length - 4, 4);
        reply.putInt(TTL_SECONDS).putShort((short) data.length).put(data);
      }
    }
    return reply.array();
  }
}
