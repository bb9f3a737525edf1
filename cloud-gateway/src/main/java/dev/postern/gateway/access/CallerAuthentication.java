package dev.postern.gateway.access;

import static java.util.Objects.requireNonNull;

import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerCall;

/** Knows a caller by its bearer token. */
public final class CallerAuthentication extends Authentication<Caller> {
  private static final Context.Key<Caller> CALLER = Context.key("caller");
  private static final Metadata.Key<String> HEADER =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private final ApiTokens tokens;

  public CallerAuthentication(ApiTokens tokens) {
    super(CALLER);
    this.tokens = tokens;
  }

  /** Only on the handler's own thread. */
  public static Caller current() {
    return requireNonNull(CALLER.get());
  }

  @Override
  Caller identify(ServerCall<?, ?> call, Metadata headers) {
    return tokens.authenticate(headers.get(HEADER));
  }
}
