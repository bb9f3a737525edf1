package dev.postern.egress;

import dev.postern.support.network.HostNames;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.AbstractSniHandler;
import io.netty.util.concurrent.Future;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Closes a tunnel whose TLS asks for another server than the CONNECT did, before any of it is sent
 * on. Many hosts share an address, and the server name chooses among them.
 */
final class ServerNameCheck extends AbstractSniHandler<Boolean> {
  private static final int MAX_HELLO_BYTES = 64 * 1024;
  private static final int FIRST_RECORD_TYPE = 20;
  private static final int LAST_RECORD_TYPE = 24;

  private final String host;
  private final Runnable refused;
  private boolean isTls;

  ServerNameCheck(String host, Runnable refused) {
    super(MAX_HELLO_BYTES, 0);
    this.host = host;
    this.refused = refused;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf bytes, List<Object> messages)
      throws Exception {
    if (!context.channel().isActive()) {
      bytes.skipBytes(bytes.readableBytes());
      return;
    }
    int first = bytes.getByte(bytes.readerIndex());
    isTls |= first >= FIRST_RECORD_TYPE && first <= LAST_RECORD_TYPE;
    if (isTls) {
      super.decode(context, bytes, messages);
    } else {
      context.pipeline().remove(this);
    }
  }

  /** Refuses TLS that starts with another record, since a ClientHello could hide behind it. */
  @Override
  protected Future<Boolean> lookup(ChannelHandlerContext context, @Nullable ByteBuf hello)
      throws Exception {
    return hello == null
        ? context.executor().newSucceededFuture(false)
        : super.lookup(context, hello);
  }

  @Override
  protected Future<Boolean> lookup(ChannelHandlerContext context, @Nullable String name) {
    return context
        .executor()
        .newSucceededFuture(name == null || HostNames.canonical(name).equals(Optional.of(host)));
  }

  @Override
  protected void onLookupComplete(
      ChannelHandlerContext context, @Nullable String name, Future<Boolean> agrees) {
    if (agrees.getNow()) {
      context.pipeline().remove(this);
    } else {
      refused.run();
      var _ = context.close();
    }
  }
}
