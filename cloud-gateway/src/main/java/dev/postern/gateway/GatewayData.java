package dev.postern.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.gateway.artifacts.Blobs;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Pem;
import dev.postern.support.storage.Database;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SecretBox;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.InstantSource;

/** The gateway's data directory, opened. Several processes may have it open at once. */
public record GatewayData(
    Database database, CertificateAuthority authority, SecretBox secrets, Blobs blobs)
    implements AutoCloseable {

  public static GatewayData open(Path directory, InstantSource clock) throws IOException {
    PrivateFiles.directory(directory);
    // Two first starts must not each make a CA or run a migration.
    try (FileChannel file =
            FileChannel.open(
                directory.resolve("open.lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
        FileLock _ = file.lock()) {
      var authority =
          CertificateAuthority.readOrCreate(
              directory.resolve("ca.key"), "Postern gateway CA", clock);
      PrivateFiles.readOrCreate(
          directory.resolve("ca.pem"), () -> Pem.of(authority.certificate()).getBytes(UTF_8));
      SecretBox secrets = SecretBox.withKeyFile(directory.resolve("secrets.key"));
      Blobs blobs = new Blobs(PrivateFiles.directory(directory.resolve("artifacts")));
      return new GatewayData(
          Database.open(directory.resolve("gateway.db"), "dev/postern/gateway/migrations"),
          authority,
          secrets,
          blobs);
    }
  }

  @Override
  public void close() {
    database.close();
  }
}
