package dev.postern.agent.network;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Identity;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.ReferenceCountUtil;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;

/**
 * Answers a tool's TLS as any host, under a CA that lives only in this process. It uses BoringSSL,
 * since Java's own ciphers are slow without the optimising compiler, which the agent does not run.
 */
final class TlsServer {
  /** More than the largest record. */
  private static final int RECORD_BYTES = 18 * 1024;

  private final CertificateAuthority authority;
  private final Cache<String, SslContext> contexts =
      CacheBuilder.newBuilder().maximumSize(100).build();

  TlsServer(CertificateAuthority authority) {
    this.authority = authority;
  }

  Connection accept(Connection plain, String host) throws IOException {
    SSLEngine engine =
        contexts.asMap().computeIfAbsent(host, this::context).newEngine(ByteBufAllocator.DEFAULT);
    var out = new Encrypting(engine, plain.out());
    var in = new Decrypting(engine, plain.in(), out);
    var secure =
        new Connection(
            new BufferedInputStream(in),
            out,
            () -> {
              try (plain) {
                engine.closeOutbound();
                out.send(ByteBuffer.allocate(0));
              } finally {
                ReferenceCountUtil.release(engine);
              }
            });
    try {
      in.shakeHands();
      return secure;
    } catch (IOException e) {
      secure.close();
      throw e;
    }
  }

  private SslContext context(String host) {
    Identity identity = authority.server(List.of(host));
    try {
      return SslContextBuilder.forServer(identity.key(), identity.chain()).build();
    } catch (SSLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static final class Encrypting extends OutputStream {
    private final SSLEngine engine;
    private final OutputStream wire;
    private final ByteBuffer records = ByteBuffer.allocate(5 * RECORD_BYTES);

    Encrypting(SSLEngine engine, OutputStream wire) {
      this.engine = engine;
      this.wire = wire;
    }

    @Override
    public void write(int one) throws IOException {
      write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      send(ByteBuffer.wrap(bytes, offset, length));
    }

    /** With nothing to send, it sends what the engine has of its own. */
    synchronized void send(ByteBuffer plain) throws IOException {
      SSLEngineResult result;
      do {
        result = engine.wrap(plain, records);
        if (result.bytesProduced() == 0 && plain.hasRemaining()) {
          throw new SSLException("the connection is closed");
        }
        if (records.position() > 0
            && (!plain.hasRemaining() || records.remaining() < RECORD_BYTES)) {
          wire.write(records.array(), 0, records.position());
          records.clear();
        }
      } while (plain.hasRemaining());
    }
  }

  private static final class Decrypting extends InputStream {
    private final SSLEngine engine;
    private final InputStream wire;
    private final Encrypting answers;
    private final ByteBuffer records = ByteBuffer.allocate(RECORD_BYTES).flip();
    private final ByteBuffer plain = ByteBuffer.allocate(RECORD_BYTES).flip();

    Decrypting(SSLEngine engine, InputStream wire, Encrypting answers) {
      this.engine = engine;
      this.wire = wire;
      this.answers = answers;
    }

    void shakeHands() throws IOException {
      engine.beginHandshake();
      while (!plain.hasRemaining()
          && engine.getHandshakeStatus() != SSLEngineResult.HandshakeStatus.NOT_HANDSHAKING) {
        if (!advance()) {
          throw new SSLException("the connection ended within the handshake");
        }
      }
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      while (!plain.hasRemaining()) {
        if (!advance()) {
          return -1;
        }
      }
      int count = Math.min(length, plain.remaining());
      plain.get(into, offset, count);
      return count;
    }

    /** Does the next thing that the engine needs. Returns false at the end of the connection. */
    private boolean advance() throws IOException {
      if (engine.isOutboundDone()) {
        return false;
      }
      switch (engine.getHandshakeStatus()) {
        case NEED_WRAP -> answers.send(ByteBuffer.allocate(0));
        case NEED_TASK -> engine.getDelegatedTask().run();
        case NEED_UNWRAP, NEED_UNWRAP_AGAIN, FINISHED, NOT_HANDSHAKING -> {
          SSLEngineResult result = engine.unwrap(records, plain.clear());
          plain.flip();
          if (result.getStatus() == SSLEngineResult.Status.CLOSED) {
            return plain.hasRemaining();
          }
          boolean stuck = result.bytesConsumed() + result.bytesProduced() == 0;
          return !stuck || isBusy(result) || fill();
        }
      }
      return true;
    }

    private static boolean isBusy(SSLEngineResult result) {
      return result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_WRAP
          || result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_TASK;
    }

    private boolean fill() throws IOException {
      records.compact();
      int count = wire.read(records.array(), records.position(), records.remaining());
      records.position(records.position() + Math.max(0, count)).flip();
      return count > 0;
    }
  }
}
