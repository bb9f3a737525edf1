package dev.postern.controller.tunnel;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.tunnel.EnrolRequest;
import dev.postern.proto.tunnel.EnrolResponse;
import dev.postern.proto.tunnel.EnrolmentServiceGrpc;
import dev.postern.proto.tunnel.RetireRequest;
import dev.postern.proto.tunnel.TunnelServiceGrpc;
import dev.postern.support.pki.EnrolmentToken;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Keys;
import dev.postern.support.pki.Pem;
import dev.postern.support.pki.PinnedTrust;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.PrivateFiles;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.netty.NettyChannelBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The runner's enrolment with one gateway: its own key, and the gateway's pinned CA. */
public final class Enrolment {
  private static final Duration CALL = Duration.ofSeconds(10);

  private final KeyPair keys;
  private final String secret;
  private final Path pinFile;

  /** The CA that the enrolment token named. */
  private final String firstPin;

  /** The CA that the gateway has rotated to since. */
  private volatile String pin;

  private Enrolment(KeyPair keys, String secret, Path pinFile, List<String> pins) {
    this.keys = keys;
    this.secret = secret;
    this.pinFile = pinFile;
    firstPin = pins.getFirst();
    pin = pins.getLast();
  }

  /**
   * A new token's pin wins over the stored one: giving a token is how an operator changes gateways.
   */
  public static Enrolment of(KeyPair keys, Optional<EnrolmentToken> token, Path pinFile)
      throws IOException {
    List<String> stored = Files.exists(pinFile) ? Files.readAllLines(pinFile) : List.of();
    if (token.isEmpty() && stored.isEmpty()) {
      throw new InvalidInputException(
          "this runner is not enrolled: set POSTERN_ENROL_TOKEN to a token from: postern gateway token create --kind enrol");
    }
    Optional<String> newPin =
        token.map(EnrolmentToken::authority).filter(pin -> !stored.contains(pin));
    String secret = token.map(EnrolmentToken::secret).orElse("");
    return new Enrolment(keys, secret, pinFile, newPin.map(List::of).orElse(stored));
  }

  /**
   * Gets a fresh certificate. Doing so for every connection means that none can expire unrenewed.
   */
  Identity certify(Route route) throws IOException, StatusException {
    ManagedChannel channel = channel(route, Optional.empty()).build();
    try {
      ByteString signingRequest = ByteString.copyFrom(Keys.certificateRequest(keys));
      var request =
          EnrolRequest.newBuilder().setCertificateRequest(signingRequest).setToken(secret);
      var stub = EnrolmentServiceGrpc.newBlockingV2Stub(channel).withDeadlineAfter(CALL);
      EnrolResponse answer = stub.enrol(request.build());
      updatePin(answer.getAuthority());
      return new Identity(
          keys.getPrivate(),
          Pem.certificates("the gateway's answer", answer.getCertificate().toByteArray()));
    } finally {
      channel.shutdownNow();
    }
  }

  /** Pins the newest CA, as named by the gateway that the current pin has just verified. */
  private void updatePin(String authority) throws IOException {
    String next = Digests.isDigest(authority) ? authority : pin;
    if (!Files.exists(pinFile) || !Files.readAllLines(pinFile).equals(List.of(firstPin, next))) {
      PrivateFiles.write(pinFile, (firstPin + "\n" + next + "\n").getBytes(UTF_8));
    }
    pin = next;
  }

  boolean isRetired() {
    return Files.exists(retiredFile());
  }

  void retire(Route route) throws IOException, StatusException {
    try {
      ManagedChannel channel = channel(route, Optional.of(certify(route))).build();
      try {
        var stub = TunnelServiceGrpc.newBlockingV2Stub(channel).withDeadlineAfter(CALL);
        var _ = stub.retire(RetireRequest.getDefaultInstance());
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

  NettyChannelBuilder channel(Route route, Optional<Identity> identity) throws IOException {
    return route.channel(PinnedTrust.of(pin), identity).maxInboundMessageSize(8 << 20);
  }
}
