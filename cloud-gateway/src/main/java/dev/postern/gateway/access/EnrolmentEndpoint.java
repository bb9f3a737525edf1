package dev.postern.gateway.access;

import com.google.protobuf.ByteString;
import dev.postern.proto.tunnel.EnrolRequest;
import dev.postern.proto.tunnel.EnrolResponse;
import dev.postern.proto.tunnel.EnrolmentServiceGrpc;
import dev.postern.support.InvalidInputException;
import dev.postern.support.pki.Keys;
import dev.postern.support.stream.ServerStream;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.security.PublicKey;
import java.security.cert.CertificateException;

/** Enrolment and renewal over gRPC. */
public final class EnrolmentEndpoint extends EnrolmentServiceGrpc.EnrolmentServiceImplBase {
  private static final int MAX_REQUEST_BYTES = 8192;

  private final Enrolments enrolments;

  public EnrolmentEndpoint(Enrolments enrolments) {
    this.enrolments = enrolments;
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
      Runner runner = enrolments.enrol(key, request.getToken());
      return EnrolResponse.newBuilder()
          .setRunnerId(runner.id())
          .setCertificate(ByteString.copyFrom(enrolments.certify(runner, key).getEncoded()))
          .build();
    } catch (InvalidInputException e) {
      throw Status.INVALID_ARGUMENT.withDescription(e.getMessage()).asRuntimeException();
    } catch (CertificateException e) {
      throw new IllegalStateException(e);
    }
  }
}
