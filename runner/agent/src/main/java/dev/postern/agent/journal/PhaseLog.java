package dev.postern.agent.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.google.protobuf.ByteString;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.agent.File;
import dev.postern.proto.agent.LogTail;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.OptionalLong;

/** One phase's output, in the order in which it was written. Any thread may write. */
public final class PhaseLog {
  static final long MAX_BYTES = 256L << 20;
  public static final int TAIL_BYTES = 8192;

  private final Path file;
  private final ArtifactKind kind;
  private final long limit;
  private final OutputStream out;

  @GuardedBy("this")
  private long size;

  @GuardedBy("this")
  private boolean atLineStart = true;

  @GuardedBy("this")
  private boolean accepting = true;

  /** The size at the end of the last whole line: half a secret would not be masked. */
  @GuardedBy("this")
  private long wholeLines;

  @GuardedBy("this")
  private long mark;

  public PhaseLog(Path file, ArtifactKind kind, long limit) throws IOException {
    this.kind = kind;
    this.file = file;
    this.limit = limit;
    this.out = Files.newOutputStream(file);
  }

  /** A line of Postern's own. */
  public void note(String text) {
    line("[postern] " + text);
  }

  public synchronized void line(String text) {
    byte[] line = ((atLineStart ? "" : "\n") + text + "\n").getBytes(UTF_8);
    write(line, line.length);
  }

  public synchronized void write(byte[] bytes, int length) {
    if (!accepting || length == 0) {
      return;
    }
    try {
      // Past the limit it stops at the end of a line: half a secret would not be masked.
      List<Byte> chunk = Bytes.asList(bytes).subList(0, length);
      int end = size + length > limit ? chunk.indexOf((byte) '\n') + 1 : 0;
      boolean full = end > 0 || size > 2 * limit;
      out.write(bytes, 0, end > 0 ? end : length);
      int lastLine = chunk.lastIndexOf((byte) '\n');
      wholeLines = lastLine < 0 ? wholeLines : size + lastLine + 1;
      size += length;
      atLineStart = bytes[length - 1] == '\n';
      if (full) {
        accepting = false;
        String reached = "[postern] The log reached its limit of " + (limit >> 20) + " MiB";
        out.write((reached + "; the rest was dropped.\n").getBytes(UTF_8));
      }
    } catch (IOException e) {
      accepting = false;
      throw new UncheckedIOException(e);
    }
  }

  /** The last few KiB, for recognising an error. */
  public String tail() throws IOException {
    return tail(TAIL_BYTES).toStringUtf8();
  }

  public ByteString tail(int bytes) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(Math.max(0, Files.size(file) - bytes));
      return ByteString.copyFrom(in.readNBytes(bytes));
    }
  }

  String name() {
    return String.valueOf(file.getFileName());
  }

  synchronized void mark() {
    mark = wholeLines;
  }

  /** Up to the mark, after which it may hold a credential that is not known yet. */
  synchronized LogTail marked(OptionalLong offset, int bytes) throws IOException {
    long start = Math.clamp(offset.orElse(mark - bytes), 0, mark);
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(start);
      return LogTail.newBuilder()
          .setName(name())
          .setContent(ByteString.copyFrom(in.readNBytes((int) Math.min(mark - start, bytes))))
          .setCut(start > 0)
          .setOffset(start)
          .build();
    }
  }

  synchronized void cutAtMark(String why) {
    accepting = false;
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.truncate(mark).write(UTF_8.encode("[postern] " + why + "\n"), channel.size());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  synchronized File close() {
    accepting = false;
    try {
      out.close();
      return File.newBuilder().setName(name()).setKind(kind).setSize(Files.size(file)).build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
