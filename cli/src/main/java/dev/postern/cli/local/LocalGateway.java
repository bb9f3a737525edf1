package dev.postern.cli.local;

import com.google.common.net.HostAndPort;
import dev.postern.cli.client.Servers;
import dev.postern.cli.context.Installation;
import dev.postern.client.GatewayClient;
import dev.postern.document.Times;
import dev.postern.gateway.Gateway;
import dev.postern.gateway.GatewayConfig;
import dev.postern.proto.admin.Token;
import dev.postern.proto.admin.TokenKind;
import dev.postern.proto.admin.TokenRequest;
import dev.postern.support.config.Section;
import dev.postern.support.pki.EnrolmentToken;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A gateway on loopback. Every local command opens the same data, which is this machine's history.
 */
public final class LocalGateway implements Closeable {
  static final String TENANT = "local";
  private static final Duration TOKEN_LIFETIME = Duration.ofDays(2);
  private static final String SETTINGS =
      """
      listen = "127.0.0.1:0"
      tunnelListen = "127.0.0.1:0"
      heartbeat = 10s
      lease = 30s
      queueTimeout = 2m
      retention = 14d
      """;

  private final Gateway gateway;
  private final List<String> tokens = new ArrayList<>();

  private LocalGateway(Gateway gateway) {
    this.gateway = gateway;
  }

  public static LocalGateway start() throws IOException {
    Path data = Installation.state().resolve("history");
    return new LocalGateway(
        Gateway.start(
            GatewayConfig.from(Section.parse("the local gateway", SETTINGS, data), data),
            InstantSource.system()));
  }

  public GatewayClient client() {
    String token =
        token(TokenRequest.newBuilder().setKind(TokenKind.TOKEN_KIND_API).setName("command"));
    return Servers.gateway(gateway.url().toString(), () -> token, Optional.empty());
  }

  HostAndPort tunnel() {
    return HostAndPort.fromParts("127.0.0.1", gateway.tunnelPort());
  }

  EnrolmentToken enrolmentToken(String pool) {
    return EnrolmentToken.parse(
        token(TokenRequest.newBuilder().setKind(TokenKind.TOKEN_KIND_ENROL).setPool(pool)));
  }

  private String token(TokenRequest.Builder request) {
    Token token =
        gateway.tokens().create(TENANT, request.setLifetime(Times.toProto(TOKEN_LIFETIME)).build());
    tokens.add(token.getId());
    return token.getSecret();
  }

  /** Revokes this gateway's tokens, or a busy machine would reach the tenant's limit. */
  @Override
  public void close() throws IOException {
    try (gateway) {
      tokens.forEach(id -> gateway.tokens().revoke(TENANT, id));
    }
  }
}
