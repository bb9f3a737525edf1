package dev.postern.egress;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import dev.postern.document.Times;
import dev.postern.proto.egress.Grant;
import dev.postern.support.LogFields;
import dev.postern.support.network.CorporateProxy;
import dev.postern.support.network.Grants;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client connection, which carries one CONNECT, one plain request or one DNS query. */
final class ProxyConnection extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(ProxyConnection.class);
  private static final Duration HEAD_TIMEOUT = Duration.ofSeconds(10);
  private static final int MAX_HEAD_BYTES = 128 * 1024;

  /** What all connections share. */
  record Dependencies(
      Function<String, Optional<Grant>> grants,
      Router router,
      DnsLookups lookups,
      Set<String> logged,
      MeterRegistry meters,
      InstantSource clock) {}

  /**
   * Stops reading HTTP after the first request's head if that is CONNECT, and otherwise after its
   * body.
   */
  private static final class OneRequest extends HttpRequestDecoder {
    private boolean tunnel;
    private boolean done;

    OneRequest() {
      super(
          new HttpDecoderConfig()
              .setMaxInitialLineLength(MAX_HEAD_BYTES / 4)
              .setMaxHeaderSize(MAX_HEAD_BYTES)
              .setMaxChunkSize(1 << 16));
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf bytes, List<Object> messages)
        throws Exception {
      if (done && tunnel) {
        messages.add(bytes.readRetainedSlice(bytes.readableBytes()));
      } else if (done) {
        // A second request could name another host, and the corporate proxy would serve it.
        bytes.skipBytes(bytes.readableBytes());
      } else {
        super.decode(context, bytes, messages);
        tunnel |=
            messages.stream()
                .anyMatch(message ->
                    message instanceof HttpRequest request
                        && request.method().equals(HttpMethod.CONNECT));
        done = messages.stream().anyMatch(LastHttpContent.class::isInstance);
        if (tunnel) {
          messages.stream()
              .filter(HttpContent.class::isInstance)
              .forEach(ReferenceCountUtil::release);
          messages.removeIf(message -> !(message instanceof HttpRequest));
        }
      }
    }
  }

  private final Dependencies dependencies;
  private final Channel client;
  private final boolean admitted;
  private Future<?> deadline;
  private volatile String sandbox = "A client with no grant";
  private volatile String job = "";

  private ProxyConnection(Dependencies dependencies, Channel client, boolean admitted) {
    this.dependencies = dependencies;
    this.client = client;
    this.admitted = admitted;
    deadline = closeAfter(HEAD_TIMEOUT);
    client.closeFuture().addListener(_ -> deadline.cancel(false));
  }

  /** A client that is not {@code admitted} has too many connections, and is only told so. */
  static void begin(Dependencies dependencies, Channel client, boolean admitted) {
    client
        .pipeline()
        .addLast(
            new OneRequest(), new ProxyConnection(dependencies, client, admitted), new Relay());
  }

  private Future<?> closeAfter(Duration delay) {
    return client
        .eventLoop()
        .schedule(
            () -> {
              var _ = client.close();
            },
            delay.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpRequest request) {
      client.config().setAutoRead(false);
      deadline.cancel(false);
      // Here, since the tunnel's first bytes may have come with the head.
      if (request.method().equals(HttpMethod.CONNECT)) {
        checkServerName(context, request);
      }
      Thread.startVirtualThread(() -> serve(request));
    } else {
      context.fireChannelRead(message);
    }
  }

  private void checkServerName(ChannelHandlerContext context, HttpRequest request) {
    try {
      HostAndPort server = Target.of(request).server();
      Runnable refused =
          () -> {
            log(LOG::warn, "was refused " + server + ", which its TLS did not name as the server");
            count("blocked");
          };
      context
          .pipeline()
          .addAfter(context.name(), null, new ServerNameCheck(server.getHost(), refused));
    } catch (Refusal _) {
      // serve refuses the request, with a message.
    }
  }

  private Grant grantOf(HttpRequest request) throws Refusal {
    Grant grant =
        dependencies
            .grants()
            .apply(
                request
                    .headers()
                    .get(HttpHeaderNames.PROXY_AUTHORIZATION, "")
                    .replaceFirst("^Bearer ", ""))
            .orElseThrow(() ->
                new Refusal(
                    Refusal.Kind.UNAUTHORISED,
                    "was asked for with a grant that has expired or is not this runner's"));
    sandbox = grant.getSandbox();
    job = grant.getJob();
    if (!admitted) {
      throw new Refusal(
          Refusal.Kind.BUSY,
          "is past the limit of " + EgressProxy.MAX_CONNECTIONS + " connections at once");
    }
    return grant;
  }

  private void lookUp(DnsLookups.Query query, Grant grant) throws Refusal, InterruptedException {
    String records =
        dependencies.lookups().answer(query, grant).stream()
            .map(data -> HexFormat.of().formatHex(data) + "\n")
            .collect(Collectors.joining());
    count("resolved");
    answer("200 OK\r\nConnection: close\r\n\r\n" + records)
        .addListener(ChannelFutureListener.CLOSE);
  }

  private void serve(HttpRequest request) {
    String destination = "a host";
    try {
      Optional<DnsLookups.Query> query = DnsLookups.Query.of(request);
      if (query.isPresent()) {
        destination = "the name " + query.get().name();
        lookUp(query.get(), grantOf(request));
        return;
      }
      Target target = Target.of(request);
      destination = target.server().toString();
      Grant grant = grantOf(request);
      Router.Route route = dependencies.router().route(target, grant);
      Channel server = OutboundConnector.connect(route, target, client.eventLoop());
      log(LOG::info, "connected to " + destination);
      count("connected");
      client
          .eventLoop()
          .execute(
              () -> join(request, target, route, server, Times.toInstant(grant.getExpiresAt())));
    } catch (Refusal e) {
      log(LOG::warn, "was refused " + destination + ", which " + e.getMessage());
      count(Ascii.toLowerCase(e.kind().name()));
      String reason = e.getMessage() + "\r\n";
      String body = "Postern's egress proxy: " + destination + " " + reason;
      answer(
              e.kind().status()
                  + " Refused by Postern\r\n"
                  + Grants.REFUSAL_HEADER
                  + ": "
                  + reason
                  + "Connection: close\r\nContent-Type: text/plain\r\nContent-Length: "
                  + body.length()
                  + "\r\n\r\n"
                  + body)
          .addListener(ChannelFutureListener.CLOSE);
    } catch (InterruptedException | RuntimeException e) {
      LOG.error("A request of {} failed", sandbox, e);
      var _ = client.close();
    }
  }

  /** Says each thing once of a sandbox, which may make thousands of connections to one host. */
  private void log(Consumer<String> level, String what) {
    if (dependencies.logged().add(sandbox + " " + what)) {
      LogFields.with(
          job.isEmpty() ? Map.of() : Map.of("job", job), () -> level.accept(sandbox + " " + what));
    }
  }

  private void join(
      HttpRequest request, Target target, Router.Route route, Channel server, Instant expiry) {
    if (target.path().isPresent()) {
      request
          .headers()
          .remove(HttpHeaderNames.PROXY_AUTHORIZATION)
          .remove("Proxy-Connection")
          .remove("Keep-Alive")
          .remove(HttpHeaderNames.UPGRADE)
          .set(HttpHeaderNames.HOST, target.authority())
          .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
      request.setUri(target.path().get());
      if (route instanceof Router.Route.Chained(CorporateProxy proxy)) {
        request.setUri("http://" + target.authority() + target.path().get());
        proxy
            .authorization()
            .ifPresent(value -> request.headers().set(HttpHeaderNames.PROXY_AUTHORIZATION, value));
      }
      server.pipeline().addLast(new HttpRequestEncoder());
      var _ = server.write(request, server.voidPromise());
    } else {
      answer(
              "200 Connection established\r\n"
                  + (route instanceof Router.Route.Chained
                      ? Grants.CHAINED_HEADER + ": yes\r\n"
                      : "")
                  + "\r\n")
          .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    }
    if (client.isActive()) {
      deadline = closeAfter(Duration.between(dependencies.clock().instant(), expiry));
    }
    Relay.join(client, server);
  }

  private ChannelFuture answer(String rest) {
    return client.writeAndFlush(Unpooled.copiedBuffer("HTTP/1.1 " + rest, US_ASCII));
  }

  private void count(String result) {
    dependencies.meters().counter("postern.proxy.requests", "result", result).increment();
  }
}
