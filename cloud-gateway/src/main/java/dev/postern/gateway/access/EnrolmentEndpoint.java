package dev.postern.gateway.access;

import com.google.protobuf.ByteString;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.tunnel.EnrolRequest;
import dev.postern.proto.tunnel.EnrolResponse;
import dev.postern.proto.tunnel.EnrolmentServiceGrpc;
import dev.postern.support.RateLimiter;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Keys;
import dev.postern.support.stream.ServerStream;
import io.grpc.Context;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.StreamObserver;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.time.InstantSource;

/** Enrolment and renewal over gRPC. */
public final class EnrolmentEndpoint extends EnrolmentServiceGrpc.EnrolmentServiceImplBase {
  private static final int MAX_REQUEST_BYTES = 8192;

  private static final int PER_SECOND = 200;
  private static final Duration CERTIFICATE_LIFETIME = Duration.ofHours(24);

  private final Runners runners;
  private final Tokens tokens;
  private final Authorities authorities;

  public EnrolmentEndpoint(Runners runners, Tokens tokens, Authorities authorities) {
    this.runners = runners;
    this.tokens = tokens;
    this.authorities = authorities;
  }

  /** Anyone may call it, so each address has a limit. */
  public static ServerServiceDefinition limited(EnrolmentEndpoint endpoint, InstantSource clock) {
    RateLimiter rateLimiter = new RateLimiter(clock);
    return ServerInterceptors.intercept(
        endpoint,
        new Authentication<String>(Context.key("address")) {
          @Override
          String identify(ServerCall<?, ?> call, Metadata headers) {
            String address =
                String.valueOf(call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR))
                    .replaceFirst(":\\d+$", "");
            rateLimiter.require(address, PER_SECOND);
            return address;
          }
        });
  }

  @Override
  public void enrol(EnrolRequest request, StreamObserver<EnrolResponse> answer) {
    ServerStream.serve(answer, stream -> stream.send(enrol(request)));
  }

  private EnrolResponse enrol(EnrolRequest request) {
    try {
      if (request.getSerializedSize() > MAX_REQUEST_BYTES) {
        throw new InvalidInputException("an enrolment request may have at most 8 KiB");
      }
      PublicKey key = Keys.requestedKey(request.getCertificateRequest().toByteArray());
      Runner runner = runners.enrol(key, () -> tokens.spend(request.getToken()));
      CertificateAuthority authority = authorities.newest();
      runners.pinned(runner, authority.fingerprint());
      return EnrolResponse.newBuilder()
          .setRunnerId(runner.id())
          .setCertificate(
              ByteString.copyFrom(
                  authority.certifyClient(runner.id(), key, CERTIFICATE_LIFETIME).getEncoded()))
          .setAuthority(authority.fingerprint())
          .build();
    } catch (CertificateException e) {
      throw new IllegalStateException(e);
    }
  }
}
