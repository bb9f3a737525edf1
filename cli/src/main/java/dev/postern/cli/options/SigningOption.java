package dev.postern.cli.options;

import com.google.common.base.Suppliers;
import dev.postern.client.GatewayClient;
import dev.postern.client.RequestSigner;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.Action;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Signature;
import dev.postern.support.signing.Signer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The key with which a command signs its jobs and steps. */
public final class SigningOption {
  @Option(
      names = "--sign-key",
      paramLabel = "FILE",
      description =
          "Sign with this Ed25519 or P-256 key in PKCS#8 PEM, for a profile that has signers.")
  private Optional<Path> file = Optional.empty();

  /** Read once, since the file may be a pipe. */
  private final Supplier<Optional<Signer>> signer =
      Suppliers.memoize(() -> file.map(key -> Signer.read(key, InstantSource.system())));

  /** Empty when the command is to use this machine. */
  public Optional<GatewayClient> remote(GatewayOptions gateway) {
    if (file.isPresent() && !gateway.isGiven()) {
      throw new InvalidInputException("--sign-key needs --gateway");
    }
    return gateway
        .remote()
        .map(client -> signer.get().map(Key::new).map(client::signingWith).orElse(client));
  }

  public int using(GatewayOptions gateway, GatewayOptions.Work work)
      throws IOException, InterruptedException {
    return GatewayOptions.using(remote(gateway), work);
  }

  private record Key(Signer signer) implements RequestSigner {
    @Override
    public Signature job(JobSpec spec, String pool) {
      return signer.job(spec, pool);
    }

    @Override
    public Signature step(String session, String id, Action action) {
      return signer.step(session, id, action);
    }
  }
}
