package dev.postern.egress;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Passes what its channel reads to a peer, no faster than the peer writes. Until there is a peer,
 * it buffers.
 */
final class Relay extends ChannelInboundHandlerAdapter {
  private final List<Object> early = new ArrayList<>();
  private @Nullable Channel peer;

  /** Both must be on the calling event loop. */
  static void join(Channel one, Channel other) {
    Relay first = one.pipeline().get(Relay.class);
    Relay second = other.pipeline().get(Relay.class);
    // A channel that was closed in the meantime has lost its handlers.
    if (first == null || second == null) {
      var _ = one.close();
      var _ = other.close();
    } else {
      first.start(one, other);
      second.start(other, one);
    }
  }

  private void start(Channel own, Channel to) {
    peer = to;
    for (Object message : early) {
      var _ = to.write(message, to.voidPromise());
    }
    early.clear();
    to.flush();
    own.closeFuture()
        .addListener(
            _ -> to.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE));
    own.config().setAutoRead(true);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (peer == null) {
      early.add(message);
    } else {
      var _ = peer.writeAndFlush(message, peer.voidPromise());
    }
    context.channel().config().setAutoRead(peer != null && peer.isWritable());
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (peer != null) {
      peer.config().setAutoRead(context.channel().isWritable());
    }
  }

  /** Keeps what a peer that is about to join should still get, for as long as that could take. */
  @Override
  public void channelUnregistered(ChannelHandlerContext context) {
    if (!early.isEmpty()) {
      var _ =
          context
              .executor()
              .schedule(
                  () -> {
                    early.forEach(ReferenceCountUtil::release);
                    early.clear();
                  },
                  1,
                  TimeUnit.SECONDS);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    var _ = context.close();
  }
}
