package dev.postern.support.stream;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** What both ends need to carry a TCP connection in a WebSocket's binary messages. */
public final class WebSockets {
  public static final String PATH = "/v1/tunnel";

  /** Within what servers take as one message by default. */
  private static final int MESSAGE_BYTES = 32 * 1024;

  private WebSockets() {}

  /**
   * Sends what the socket reads, one message at a time, until either side ends. It then closes the
   * socket.
   */
  public static void pump(Socket from, Function<ByteBuffer, Future<?>> send) {
    byte[] buffer = new byte[MESSAGE_BYTES];
    try (from) {
      for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
        send.apply(ByteBuffer.wrap(buffer, 0, length)).get(2, TimeUnit.MINUTES);
      }
    } catch (IOException | ExecutionException | TimeoutException | InterruptedException _) {
      // The protocol inside notices the end, and says why in its own terms.
    }
  }

  /** False if the socket has ended. */
  public static boolean write(ByteBuffer bytes, Socket to) {
    try {
      ByteString.copyFrom(bytes).writeTo(to.getOutputStream());
      return true;
    } catch (IOException _) {
      return false;
    }
  }
}
