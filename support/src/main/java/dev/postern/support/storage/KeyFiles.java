package dev.postern.support.storage;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.primitives.Bytes;
import dev.postern.document.InvalidInputException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The keys in a data directory. Given a data key, which is kept elsewhere, their files are
 * encrypted with it. Each file says whether it is, so a change that a crash cut short leaves all
 * readable.
 */
public final class KeyFiles {
  /** Encrypts the records and files beside it. */
  public static final String SECRETS = "secrets.key";

  public static final int SHORTEST_KEY = 32;

  private static final byte[] ENCRYPTED = "postern encrypted key 1\n".getBytes(US_ASCII);

  private final Path directory;
  private final Optional<SecretBox> dataKey;
  private final String setting;

  /** {@code setting} is the name by which the operator gives the data key. */
  public KeyFiles(Path directory, Optional<String> dataKey, String setting) {
    if (dataKey.filter(key -> key.strip().length() < SHORTEST_KEY).isPresent()) {
      throw new InvalidInputException(
          setting
              + " must have at least "
              + SHORTEST_KEY
              + " characters, such as from: openssl rand -hex 32");
    }
    this.directory = directory;
    this.dataKey = dataKey.map(String::strip).map(SecretBox::withKeyText);
    this.setting = setting;
  }

  /** True if the directory has data that a new data key would not open. */
  public static boolean dependsOnDataKey(Path directory) throws IOException {
    Path secrets = directory.resolve(SECRETS);
    return Files.exists(secrets)
        ? isEncrypted(Files.readAllBytes(secrets))
        : Directories.list(directory).stream().anyMatch(file -> file.toString().endsWith(".db"));
  }

  public boolean hasDataKey() {
    return dataKey.isPresent();
  }

  public SecretBox secrets() throws IOException {
    return new SecretBox(readOrCreate(SECRETS, SecretBox::newKey));
  }

  /** For a key that data depends on, which must not be made anew. */
  public void require(String name) {
    if (!Files.exists(directory.resolve(name))) {
      throw new InvalidInputException(
          directory.resolve(name)
              + " is missing, and the data beside it needs that key; restore the file, or start with an empty directory");
    }
  }

  public byte[] read(String name) throws IOException {
    require(name);
    return decrypted(name, Files.readAllBytes(directory.resolve(name)));
  }

  public void write(String name, byte[] clear) throws IOException {
    PrivateFiles.write(directory.resolve(name), encrypted(name, clear));
  }

  public byte[] readOrCreate(String name, Supplier<byte[]> content) throws IOException {
    return decrypted(
        name,
        PrivateFiles.readOrCreate(directory.resolve(name), () -> encrypted(name, content.get())));
  }

  /**
   * Encrypts those of the files that are in clear, if there is a data key. It changes nothing
   * unless the others open. The caller must have the directory to itself.
   */
  public void encrypt(List<String> names) throws IOException {
    List<String> present =
        names.stream().filter(name -> Files.exists(directory.resolve(name))).toList();
    for (String name : present) {
      var _ = decrypted(name, Files.readAllBytes(directory.resolve(name)));
    }
    for (String name : present) {
      byte[] stored = Files.readAllBytes(directory.resolve(name));
      if (hasDataKey() && !isEncrypted(stored)) {
        // A write that was cut short may have left a key there.
        PrivateFiles.deleteDrafts(directory);
        replace(directory.resolve(name), encrypted(name, stored));
      }
    }
  }

  /** A snapshot of the disk also has its freed blocks, so the old ones are overwritten. */
  private static void replace(Path file, byte[] content) throws IOException {
    boolean onlyName =
        Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
            && Files.getAttribute(file, "unix:nlink").equals(1);
    if (!onlyName || !Files.isWritable(file)) {
      PrivateFiles.write(file, content);
      return;
    }
    try (FileChannel old = FileChannel.open(file, StandardOpenOption.WRITE)) {
      PrivateFiles.write(file, content);
      old.write(ByteBuffer.allocate(Math.toIntExact(old.size())));
      old.force(true);
    }
  }

  private static boolean isEncrypted(byte[] stored) {
    return Arrays.equals(Arrays.copyOf(stored, ENCRYPTED.length), ENCRYPTED);
  }

  private byte[] encrypted(String name, byte[] clear) {
    return dataKey.map(key -> Bytes.concat(ENCRYPTED, key.seal(clear, name))).orElse(clear);
  }

  private byte[] decrypted(String name, byte[] stored) {
    if (!isEncrypted(stored)) {
      return stored;
    }
    Path file = directory.resolve(name);
    try {
      return dataKey
          .orElseThrow(() ->
              new InvalidInputException(file + " is encrypted; set " + setting + " to its key"))
          .open(Arrays.copyOfRange(stored, ENCRYPTED.length, stored.length), name);
    } catch (IllegalStateException _) {
      throw new InvalidInputException(
          file
              + " was encrypted with another "
              + setting
              + ", or is damaged; restore the key that belongs to this data");
    }
  }
}
