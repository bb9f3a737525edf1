package dev.postern.agent.network;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.net.Socket;

/** The way to other hosts. Both methods throw {@link ProxyClient.Refused} if there is none. */
interface Outbound {
  Socket tunnel(HostAndPort server) throws IOException;

  /**
   * Sends the head of a request for an http URL, and leaves its body and the answer to the caller.
   * The connection carries no second request.
   */
  Socket send(HttpHead request, HostAndPort server) throws IOException;
}
