package dev.postern.cli.source;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.client.GatewayClient;
import dev.postern.proto.api.UploadSnapshotResponse;
import dev.postern.support.snapshot.Snapshot;
import dev.postern.support.storage.Digests;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The snapshots that a job names, until they have been sent. */
public final class PendingUploads implements Closeable {
  /** Long enough to submit the job, which then keeps them until it ends. */
  public static final Duration FOR_ONE_JOB = Duration.ofMinutes(10);

  /** Writes a zip. */
  public interface Packer {
    void write(Path file) throws IOException, InterruptedException;
  }

  private final Map<String, Path> zips = new LinkedHashMap<>();
  private final List<Path> made = new ArrayList<>();

  /** Returns its id. {@code name} stands for it in errors. */
  public String make(String name, Packer packer) throws IOException, InterruptedException {
    made.add(Files.createTempFile("postern-", ".zip"));
    packer.write(made.getLast());
    return add(name, made.getLast());
  }

  String add(String name, Path zip) throws IOException {
    Snapshot.open(name, zip).close();
    String id = Digests.of(zip);
    zips.put(id, zip);
    return id;
  }

  Map<String, Path> byId() {
    return Map.copyOf(zips);
  }

  @CanIgnoreReturnValue
  public List<UploadSnapshotResponse> send(GatewayClient client, Duration keep) throws IOException {
    List<UploadSnapshotResponse> stored = new ArrayList<>();
    for (Path zip : zips.values()) {
      stored.add(client.upload(zip, keep));
    }
    return stored;
  }

  @Override
  public void close() throws IOException {
    for (Path file : made) {
      Files.deleteIfExists(file);
    }
  }
}
