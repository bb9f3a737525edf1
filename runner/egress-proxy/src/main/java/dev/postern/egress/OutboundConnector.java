package dev.postern.egress;

import com.google.common.net.InetAddresses;
import dev.postern.support.ErrorText;
import dev.postern.support.network.CorporateProxy;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.proxy.HttpProxyHandler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Opens the outbound connection of a route. It blocks, so it runs on a virtual thread. */
final class OutboundConnector {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  private OutboundConnector() {}

  /** The channel is on the client's own event loop, so that the two need no locks. */
  static Channel connect(Router.Route route, Target target, EventLoop loop)
      throws Refusal, InterruptedException {
    return switch (route) {
      case Router.Route.Direct direct -> direct(direct.addresses(), loop);
      case Router.Route.Chained chained -> chained(chained.proxy(), target, loop);
    };
  }

  private static Channel direct(List<InetSocketAddress> addresses, EventLoop loop)
      throws Refusal, InterruptedException {
    for (InetSocketAddress address : addresses) {
      ChannelFuture attempt =
          bootstrap(loop, new ChannelInboundHandlerAdapter()).connect(address).await();
      if (attempt.isSuccess()) {
        return attempt.channel();
      }
    }
    throw new Refusal(
        Refusal.Kind.UNREACHABLE,
        "accepts no connection at "
            + InetAddresses.toAddrString(addresses.getFirst().getAddress()));
  }

  private static Channel chained(CorporateProxy proxy, Target target, EventLoop loop)
      throws Refusal, InterruptedException {
    InetSocketAddress address =
        new InetSocketAddress(proxy.address().getHost(), proxy.address().getPort());
    if (address.isUnresolved()) {
      throw new Refusal(
          Refusal.Kind.UNREACHABLE, "is behind the corporate proxy, whose name does not resolve");
    }
    HttpProxyHandler tunnel =
        proxy.username().isEmpty()
            ? new HttpProxyHandler(address)
            : new HttpProxyHandler(address, proxy.username(), proxy.password());
    tunnel.setConnectTimeoutMillis(CONNECT_TIMEOUT.multipliedBy(2).toMillis());
    // Corporate proxies refuse CONNECT to port 80, so a plain request goes to them as it came.
    ChannelFuture attempt =
        target.path().isPresent()
            ? bootstrap(loop, new ChannelInboundHandlerAdapter()).connect(address).await()
            : bootstrap(loop, tunnel)
                .connect(
                    InetSocketAddress.createUnresolved(
                        target.server().getHost(), target.server().getPort()))
                .await();
    if (!attempt.isSuccess()) {
      throw new Refusal(
          Refusal.Kind.UNREACHABLE, "is behind the corporate proxy, which accepts no connection");
    }
    if (target.path().isEmpty() && !tunnel.connectFuture().await().isSuccess()) {
      Matcher status =
          Pattern.compile("status: (\\d+)").matcher(ErrorText.of(tunnel.connectFuture().cause()));
      throw new Refusal(
          Refusal.Kind.UNREACHABLE,
          "is behind the corporate proxy, which "
              + (status.find() ? "refused (" + status.group(1) + ")" : "did not answer"));
    }
    return attempt.channel();
  }

  private static Bootstrap bootstrap(EventLoop loop, ChannelHandler first) {
    return new Bootstrap()
        .group(loop)
        .channel(NioSocketChannel.class)
        .disableResolver()
        .option(ChannelOption.AUTO_READ, false)
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) CONNECT_TIMEOUT.toMillis())
        .handler(
            new ChannelInitializer<Channel>() {
              @Override
              protected void initChannel(Channel channel) {
                channel.pipeline().addLast(first, new Relay());
              }
            });
  }
}
