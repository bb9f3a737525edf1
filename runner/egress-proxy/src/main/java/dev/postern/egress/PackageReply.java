package dev.postern.egress;

import dev.postern.proto.egress.PackageResponse;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/**
 * The answer to one request, in the form of packages.proto. An agent that has gone does not fail
 * it, so that a download which others wait for can go on.
 */
final class PackageReply {
  static final int PART_BYTES = 64 * 1024;

  private interface Write {
    void run() throws IOException;
  }

  private final DataOutputStream out;
  private final boolean headOnly;
  private boolean begun;
  private boolean gone;
  private Runnable beforeEnd = () -> {};

  PackageReply(DataOutputStream out, boolean headOnly) {
    this.out = out;
    this.headOnly = headOnly;
  }

  boolean hasBegun() {
    return begun;
  }

  boolean wantsBody() {
    return !gone && !headOnly;
  }

  /** The action runs before the agent can have the whole answer. */
  void beforeEnd(Runnable action) {
    beforeEnd = action;
  }

  void begin(PackageResponse response) {
    begun = true;
    write(() -> response.writeDelimitedTo(out));
  }

  void part(byte[] bytes, int count) {
    if (wantsBody() && count > 0) {
      write(() -> {
        out.writeInt(count);
        out.write(bytes, 0, count);
      });
    }
  }

  void end() {
    beforeEnd.run();
    write(() -> {
      out.writeInt(0);
      out.flush();
    });
  }

  /** Sends a whole answer, whose length is known. */
  void send(PackageResponse response, InputStream body) throws IOException {
    begin(response);
    byte[] buffer = new byte[(int) Math.min(response.getLength(), PART_BYTES)];
    for (long left = response.getLength(); left > 0 && wantsBody(); ) {
      int count = body.readNBytes(buffer, 0, (int) Math.min(left, buffer.length));
      if (count == 0) {
        throw new EOFException("a stored package was cut short while it was read");
      }
      part(buffer, count);
      left -= count;
    }
    end();
  }

  void refuse(Refusal refusal) {
    write(() -> {
      if (begun) {
        out.writeInt(-1);
      }
      PackageResponse.newBuilder()
          .setStatus(refusal.kind().status())
          .setRefusal(refusal.reason())
          .setServer(refusal.server().map(Object::toString).orElse(""))
          .build()
          .writeDelimitedTo(out);
      out.flush();
    });
  }

  private void write(Write write) {
    try {
      if (!gone) {
        write.run();
      }
    } catch (IOException _) {
      gone = true;
    }
  }
}
