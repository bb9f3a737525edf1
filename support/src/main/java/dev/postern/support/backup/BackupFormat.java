package dev.postern.support.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.google.common.io.ByteStreams;
import dev.postern.document.InvalidInputException;
import dev.postern.support.Ids;
import dev.postern.support.storage.KeyFiles;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SealedStreams;
import dev.postern.support.storage.SecretBox;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A line of text, and then one encrypted stream of named entries. The line is bound to that stream,
 * so no byte of the file can change unnoticed.
 *
 * @param kind gateway or runner
 */
public record BackupFormat(String kind, SecretBox key) {
  public static final String KEY_VARIABLE = "POSTERN_BACKUP_KEY";

  private static final int VERSION = 1;
  private static final int LONGEST_HEADER = 200;
  private static final String KEYS = "keys/";
  private static final Pattern HEADER =
      Pattern.compile(
          "(?<signed>postern backup (?<version>\\d+) (?<kind>\\w+) (?<time>\\S+) \\w+) (?<check>\\w+)");
  private static final Pattern ENTRY_NAME = Pattern.compile("\\w[\\w.-]*(/\\w[\\w.-]*){0,2}");

  /** What was unpacked. The keys are in clear, so they are kept off the disk. */
  public record Unpacked(Instant madeAt, Map<String, byte[]> keys) {
    @Override
    public String toString() {
      return "Unpacked[" + madeAt + "]";
    }
  }

  /**
   * Under POSTERN_BACKUP_KEY, or else the data key, which the operator gives as {@code setting}.
   */
  public static BackupFormat of(
      String kind, Map<String, String> environment, Optional<String> dataKey, String setting) {
    String key =
        Optional.ofNullable(environment.get(KEY_VARIABLE))
            .filter(text -> !text.isBlank())
            .or(() -> dataKey)
            .orElse("")
            .strip();
    if (key.length() < KeyFiles.SHORTEST_KEY) {
      throw new InvalidInputException(
          "a backup holds the "
              + kind
              + "'s keys, so it is encrypted: set "
              + KEY_VARIABLE
              + ", or "
              + setting
              + ", to "
              + KeyFiles.SHORTEST_KEY
              + " or more random characters, such as from: openssl rand -hex 32");
    }
    return new BackupFormat(kind, SecretBox.withKeyText(key));
  }

  public Writer begin(OutputStream out, Instant now) throws IOException {
    String signed =
        String.join(
            " ",
            "postern backup " + VERSION,
            kind,
            now.truncatedTo(ChronoUnit.SECONDS).toString(),
            Ids.secret());
    out.write((signed + " " + key.digest(signed) + "\n").getBytes(US_ASCII));
    return new Writer(new DataOutputStream(streams(signed).seal(out, signed)));
  }

  /** Each backup has a key of its own, since one key may encrypt only so much. */
  private SealedStreams streams(String header) {
    return new SealedStreams(SecretBox.withKeyText(key.digest("key of " + header)));
  }

  /** Adds entries. A backup that was not finished is refused as damaged. */
  public static final class Writer {
    private final DataOutputStream out;

    private Writer(DataOutputStream out) {
      this.out = out;
    }

    public void addKey(String name, byte[] clear) throws IOException {
      add(KEYS + name, clear.length, new ByteArrayInputStream(clear));
    }

    /** Throws {@link NoSuchFileException} before it has written anything. */
    public void add(String name, Path file) throws IOException {
      try (FileChannel content = FileChannel.open(file)) {
        add(name, content.size(), Channels.newInputStream(content));
      }
    }

    /** Content that ends early is filled up with zeros, so that the other entries can follow. */
    public void add(String name, long size, InputStream content) throws IOException {
      out.writeUTF(name);
      out.writeLong(size);
      for (long at = ByteStreams.limit(content, size).transferTo(out); at < size; at++) {
        out.write(0);
      }
    }

    public void finish() throws IOException {
      out.writeUTF("");
      out.close();
    }
  }

  /** Writes the entries under an empty directory, and returns only if the whole backup is sound. */
  public Unpacked unpack(InputStream file, Path directory) throws IOException {
    Matcher header = readHeader(file);
    Map<String, byte[]> keys = new HashMap<>();
    var in =
        new DataInputStream(streams(header.group("signed")).open(file, header.group("signed")));
    try {
      for (String name = in.readUTF(); !name.isEmpty(); name = in.readUTF()) {
        InputStream content = ByteStreams.limit(in, in.readLong());
        if (!ENTRY_NAME.matcher(name).matches()) {
          throw damaged();
        } else if (name.startsWith(KEYS)) {
          keys.put(name.substring(KEYS.length()), content.readAllBytes());
        } else {
          Path target = directory.resolve(name);
          PrivateFiles.directory(requireNonNull(target.getParent()));
          Files.copy(content, target);
          PrivateFiles.sync(target);
        }
      }
      if (in.read() >= 0 || file.read() >= 0) {
        throw damaged();
      }
    } catch (NoSuchFileException | EOFException _) {
      throw damaged();
    }
    return new Unpacked(Instant.parse(header.group("time")), keys);
  }

  private Matcher readHeader(InputStream file) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = file.read();
        next >= 0 && next != '\n' && line.length() < LONGEST_HEADER;
        next = file.read()) {
      line.append((char) next);
    }
    Matcher header = HEADER.matcher(line);
    if (!header.matches()) {
      throw new InvalidInputException(
          "the file is not a backup of Postern's, or its start is damaged");
    }
    if (!header.group("version").equals(Integer.toString(VERSION))) {
      throw new InvalidInputException(
          "a later release of Postern made the backup, or its start is damaged; restore it with the release that made it");
    }

    if (!header.group("kind").equals(kind) && header.group("kind").matches("gateway|runner")) {
      throw new InvalidInputException(
          "the backup is of a " + header.group("kind") + ", and not of a " + kind);
    }
    if (!key.digest(header.group("signed")).equals(header.group("check"))) {
      throw new InvalidInputException(
          "the backup was encrypted with another key, or its start is damaged; set "
              + KEY_VARIABLE
              + " to the key that it was made with");
    }
    return header;
  }

  private static InvalidInputException damaged() {
    return new InvalidInputException("the backup is damaged or cut short, so nothing was restored");
  }
}
