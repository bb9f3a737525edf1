package dev.postern.agent.network;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The first line and the headers of an HTTP message. */
record HttpHead(List<String> lines) {
  private static final int MAX_BYTES = 64 * 1024;

  /** Reads no further than the blank line, since what follows may be TLS. */
  static HttpHead read(InputStream in) throws IOException {
    StringBuilder text = new StringBuilder();
    for (int lineEnds = 0; lineEnds < 2; ) {
      int next = in.read();
      if (next < 0 || text.length() == MAX_BYTES) {
        throw new EOFException("the connection ended before a whole HTTP head");
      }
      text.append((char) next);
      lineEnds = next == '\n' ? lineEnds + 1 : next == '\r' ? lineEnds : 0;
    }
    return new HttpHead(Splitter.onPattern("\r?\n").splitToList(text.toString().strip()));
  }

  /** A word of the first line, or nothing. */
  String word(int index) {
    return Iterables.get(Splitter.on(' ').split(lines.getFirst()), index, "");
  }

  Optional<String> header(String name) {
    return lines.stream()
        .filter(line -> isHeader(line, name))
        .map(line -> line.substring(name.length() + 1).strip())
        .findFirst();
  }

  HttpHead with(String name, String value) {
    return new HttpHead(
        Stream.concat(without(name).lines.stream(), Stream.of(name + ": " + value)).toList());
  }

  HttpHead without(String name) {
    return new HttpHead(lines.stream().filter(line -> !isHeader(line, name)).toList());
  }

  /** A request after which the server closes the connection, or turns it into a WebSocket. */
  HttpHead lastOnItsConnection() {
    return header("Upgrade").isPresent() ? this : with("Connection", "close");
  }

  /** A request for another path and query. */
  HttpHead withTarget(String target) {
    String first = word(0) + " " + target + " " + word(2);
    return new HttpHead(Stream.concat(Stream.of(first), lines.stream().skip(1)).toList());
  }

  /** Writes an answer of Postern's own, after which the connection ends. */
  static void refuse(OutputStream out, String status, String reason) throws IOException {
    byte[] body = ("Postern: " + reason + "\n").getBytes(UTF_8);
    new HttpHead(
            List.of(
                "HTTP/1.1 " + status,
                "Connection: close",
                "Content-Type: text/plain; charset=utf-8",
                "Content-Length: " + body.length))
        .writeTo(out);
    out.write(body);
  }

  void writeTo(OutputStream out) throws IOException {
    out.write((String.join("\r\n", lines) + "\r\n\r\n").getBytes(ISO_8859_1));
  }

  private static boolean isHeader(String line, String name) {
    return line.regionMatches(true, 0, name + ":", 0, name.length() + 1);
  }

  /** A request's headers may hold credentials. */
  @Override
  public String toString() {
    return "HttpHead[" + word(0) + "]";
  }
}
