package dev.postern.agent.network;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;

/** A tool's connection, with or without TLS. One thread may read it while another writes. */
record Connection(InputStream in, OutputStream out, Closeable end) implements Closeable {
  static Connection of(Socket socket) throws IOException {
    socket.setTcpNoDelay(true);
    return new Connection(
        new BufferedInputStream(socket.getInputStream()), socket.getOutputStream(), socket);
  }

  /** Sends on what the tool sends from now on, and closes the server's socket after it. */
  void relayTo(Socket server) {
    Forwarder.relay(in, server);
  }

  @Override
  public void close() throws IOException {
    end.close();
  }
}
