package dev.postern.egress;

import dev.postern.support.ErrorText;
import dev.postern.support.network.CorporateProxy;
import dev.postern.support.network.HttpUrl;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** One HTTP connection to a registry, for one blocking thread at a time. */
final class RegistryConnection {
  private static final int MAX_HEAD_BYTES = 64 * 1024;

  /** Reading pauses while this many parts wait. */
  private static final int MAX_WAITING = 8;

  private sealed interface Event {
    record Head(HttpResponse response) implements Event {}

    record Part(ByteBuffer bytes, boolean last) implements Event {}

    record Broken(String reason) implements Event {}
  }

  private final Channel channel;
  private final Optional<CorporateProxy> plainProxy;
  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
  private Event.Part current = new Event.Part(ByteBuffer.allocate(0), true);
  private boolean keepAlive;

  /** {@code channel} comes from the {@link OutboundConnector}. */
  RegistryConnection(Channel channel, Router.Route route, HttpUrl url, Optional<SslContext> tls)
      throws Refusal, InterruptedException {
    this.channel = channel;
    plainProxy =
        route instanceof Router.Route.Chained(CorporateProxy proxy) && tls.isEmpty()
            ? Optional.of(proxy)
            : Optional.empty();
    Optional<SslHandler> handshake =
        tls.map(context ->
            context.newHandler(channel.alloc(), url.server().getHost(), url.server().getPort()));
    var limits =
        new HttpDecoderConfig()
            .setMaxHeaderSize(MAX_HEAD_BYTES)
            .setMaxChunkSize(PackageReply.PART_BYTES);
    boolean ready =
        channel
            .eventLoop()
            .submit(() -> {
              channel.pipeline().remove(Relay.class);
              handshake.ifPresent(channel.pipeline()::addLast);
              channel.pipeline().addLast(new HttpClientCodec(limits, false, false), new Reader());
              channel.config().setAutoRead(true);
            })
            .await()
            .isSuccess();
    if (!ready) {
      throw new Refusal(Refusal.Kind.UNREACHABLE, "closed the connection");
    }
    if (handshake.isPresent() && !handshake.get().handshakeFuture().await().isSuccess()) {
      close();
      throw new Refusal(
          Refusal.Kind.UNREACHABLE,
          "failed the TLS handshake ("
              + ErrorText.of(handshake.get().handshakeFuture().cause())
              + ")");
    }
  }

  private final class Reader extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      if (!(message instanceof HttpObject http) || http.decoderResult().isFailure()) {
        events.add(new Event.Broken("sent an answer that is cut short or is not HTTP"));
      } else if (message instanceof HttpResponse response) {
        events.add(new Event.Head(response));
      } else if (message instanceof HttpContent content) {
        ByteBuf bytes = content.content();
        ByteBuffer copy = ByteBuffer.allocate(bytes.readableBytes());
        bytes.readBytes(copy);
        events.add(new Event.Part(copy.flip(), content instanceof LastHttpContent));
      }
      ReferenceCountUtil.release(message);
      pace();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      events.add(new Event.Broken("closed the connection"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      events.add(new Event.Broken("broke the connection (" + ErrorText.of(cause) + ")"));
      close();
    }
  }

  /** Only on the event loop, so that a pause cannot overtake the end of it. */
  private void pace() {
    channel.config().setAutoRead(events.size() < MAX_WAITING);
  }

  /** Sends a GET, and returns the head of its answer. */
  HttpResponse get(HttpUrl url, Map<String, String> headers, Duration limit) throws IOException {
    String target = (plainProxy.isPresent() ? "http://" + url.authority() : "") + url.target();
    var request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, target);
    request.headers().set(HttpHeaderNames.HOST, url.authority());
    headers.forEach(request.headers()::set);
    plainProxy
        .flatMap(CorporateProxy::authorization)
        .ifPresent(value -> request.headers().set(HttpHeaderNames.PROXY_AUTHORIZATION, value));
    keepAlive = false;
    var _ = channel.writeAndFlush(request);
    while (true) {
      // Early hints, and their empty bodies, come before the answer.
      if (next(limit) instanceof Event.Head(HttpResponse head) && head.status().code() >= 200) {
        keepAlive = HttpUtil.isKeepAlive(head);
        current = new Event.Part(ByteBuffer.allocate(0), false);
        return head;
      }
    }
  }

  /** Reads some of the body, and returns -1 at its end. */
  int read(byte[] into, int offset, int length, Duration limit) throws IOException {
    while (!current.bytes().hasRemaining()) {
      if (current.last()) {
        return -1;
      }
      if (!(next(limit) instanceof Event.Part part)) {
        throw new IOException("sent an answer that is not HTTP");
      }
      current = part;
    }
    int count = Math.min(length, current.bytes().remaining());
    current.bytes().get(into, offset, count);
    return count;
  }

  private Event next(Duration limit) throws IOException {
    try {
      if (events.isEmpty()) {
        channel.eventLoop().execute(this::pace);
      }
      Event event = events.poll(limit.toMillis(), TimeUnit.MILLISECONDS);
      if (event == null) {
        throw new SocketTimeoutException("sent nothing for " + limit.toSeconds() + " seconds");
      }
      if (event instanceof Event.Broken(String reason)) {
        throw new IOException(reason);
      }
      return event;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("was given up");
    }
  }

  /** Drops what has arrived of the body, and says whether another request may follow. */
  boolean finish() {
    while (!current.last() && events.peek() instanceof Event.Part part) {
      events.remove();
      current = part;
    }
    return keepAlive && current.last() && isIdle();
  }

  boolean isIdle() {
    return channel.isActive() && events.isEmpty();
  }

  void close() {
    var _ = channel.close();
  }
}
