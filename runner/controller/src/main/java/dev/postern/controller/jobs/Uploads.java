package dev.postern.controller.jobs;

import dev.postern.proto.tunnel.AttemptId;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** The way to the snapshots that jobs name, which is open while the tunnel is. */
public final class Uploads {
  /** The gateway cannot be read from just now. */
  public static final class Unavailable extends IOException {
    private static final long serialVersionUID = 1;

    public Unavailable(String reason) {
      super(reason);
    }
  }

  /** Reads from the gateway. */
  public interface Reader {
    InputStream open(AttemptId attempt, String id) throws Unavailable;
  }

  private volatile Optional<Reader> reader = Optional.empty();

  public void readThrough(Reader session) {
    reader = Optional.of(session);
  }

  InputStream open(AttemptId attempt, String id) throws Unavailable {
    return reader
        .orElseThrow(() -> new Unavailable("the tunnel has not opened yet"))
        .open(attempt, id);
  }
}
