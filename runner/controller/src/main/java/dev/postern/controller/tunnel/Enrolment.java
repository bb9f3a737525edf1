package dev.postern.controller.tunnel;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import com.google.protobuf.ByteString;
import dev.postern.proto.tunnel.EnrolRequest;
import dev.postern.proto.tunnel.EnrolResponse;
import dev.postern.proto.tunnel.EnrolmentServiceGrpc;
import dev.postern.proto.tunnel.RetireRequest;
import dev.postern.proto.tunnel.TunnelServiceGrpc;
import dev.postern.support.InvalidInputException;
import dev.postern.support.pki.EnrolmentToken;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Keys;
import dev.postern.support.pki.Pem;
import dev.postern.support.pki.PinnedTrust;
import dev.postern.support.pki.Tls;
import dev.postern.support.storage.PrivateFiles;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLException;

/** The runner's standing with one gateway: its own key, and the gateway's pinned CA. */
public final class Enrolment {
  private final HostAndPort gateway;
  private final KeyPair keys;
  private final String secret;
  private final String pin;
  private final Path pinFile;

  private Enrolment(HostAndPort gateway, KeyPair keys, String secret, String pin, Path pinFile) {
    this.gateway = gateway;
    this.keys = keys;
    this.secret = secret;
    this.pin = pin;
    this.pinFile = pinFile;
  }

  /** A token's pin wins over the stored one: giving a token is how an operator changes gateways. */
  public static Enrolment of(
      HostAndPort gateway, KeyPair keys, Optional<EnrolmentToken> token, Path pinFile)
      throws IOException {
    if (token.isEmpty() && !Files.exists(pinFile)) {
      throw new InvalidInputException(
          "this runner is not enrolled: set POSTERN_ENROL_TOKEN to a token from: postern gateway token create --kind enrol");
    }
    return new Enrolment(
        gateway,
        keys,
        token.map(EnrolmentToken::secret).orElse(""),
        token.isPresent() ? token.get().authority() : Files.readString(pinFile).strip(),
        pinFile);
  }

  HostAndPort gateway() {
    return gateway;
  }

  /**
   * Gets a fresh certificate. Doing so for every connection means that none can expire unrenewed.
   */
  Identity certify() throws IOException, StatusException {
    ManagedChannel channel = channel(Optional.empty());
    try {
      EnrolResponse answer =
          EnrolmentServiceGrpc.newBlockingV2Stub(channel)
              .withDeadlineAfter(Duration.ofSeconds(20))
              .enrol(
                  EnrolRequest.newBuilder()
                      .setCertificateRequest(ByteString.copyFrom(Keys.certificateRequest(keys)))
                      .setToken(secret)
                      .build());
      if (!Files.exists(pinFile) || !Files.readString(pinFile).equals(pin)) {
        PrivateFiles.write(pinFile, pin.getBytes(UTF_8));
      }
      return new Identity(
          keys.getPrivate(),
          Pem.certificates("the gateway's answer", answer.getCertificate().toByteArray()));
    } finally {
      channel.shutdownNow();
    }
  }

  boolean isRetired() {
    return Files.exists(retiredFile());
  }

  void retire() throws IOException, StatusException {
    try {
      ManagedChannel channel = channel(Optional.of(certify()));
      try {
        var _ =
            TunnelServiceGrpc.newBlockingV2Stub(channel)
                .withDeadlineAfter(Duration.ofSeconds(20))
                .retire(RetireRequest.getDefaultInstance());
      } finally {
        channel.shutdownNow();
      }
    } catch (StatusException e) {
      // The gateway already refuses the key, which is all that was wanted.
      if (e.getStatus().getCode() != Status.Code.UNAUTHENTICATED) {
        throw e;
      }
    }
    PrivateFiles.write(retiredFile(), new byte[0]);
  }

  /** Named for the key, so that a new key starts afresh. */
  private Path retiredFile() {
    return pinFile.resolveSibling("retired-" + Keys.fingerprint(keys.getPublic()).substring(0, 16));
  }

  ManagedChannel channel(Optional<Identity> identity) throws SSLException {
    return Tls.grpcChannel(gateway, PinnedTrust.of(pin), identity)
        .maxInboundMessageSize(8 << 20)
        .build();
  }
}
