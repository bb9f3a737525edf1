package dev.postern.gateway.access;

import static java.util.Objects.requireNonNull;

import dev.postern.support.Statuses;
import io.grpc.Context;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import javax.net.ssl.SSLPeerUnverifiedException;

/** Identifies a runner by the key of its client certificate. */
public final class RunnerAuthentication extends Authentication<Runner> {
  private static final Context.Key<Runner> RUNNER = Context.key("runner");

  private final Runners runners;

  public RunnerAuthentication(Runners runners) {
    super(RUNNER);
    this.runners = runners;
  }

  /** Only on the handler's own thread. */
  public static Runner current() {
    return requireNonNull(RUNNER.get());
  }

  @Override
  Runner identify(ServerCall<?, ?> call, Metadata headers) {
    try {
      var session = requireNonNull(call.getAttributes().get(Grpc.TRANSPORT_ATTR_SSL_SESSION));
      return runners
          .find(session.getPeerCertificates()[0].getPublicKey())
          .orElseThrow(() -> Statuses.unauthenticated("this runner is not enrolled"));
    } catch (SSLPeerUnverifiedException _) {
      throw Statuses.unauthenticated("the tunnel needs a runner's certificate");
    }
  }
}
