package dev.postern.agent.cache;

import dev.postern.agent.app.Shim;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.SaveCacheRequest;
import dev.postern.proto.agent.SaveCacheResponse;
import dev.postern.proto.agent.StoredPart;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.AssignedSecrets;
import dev.postern.support.sandbox.SandboxProcesses;
import dev.postern.support.stream.ServerStream;
import io.grpc.Status;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Packs a part of the cache once the verdict is out, and sends it to the controller. */
public final class CacheSaver {

  /** A dev server writes its cache as it stops. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  private final SandboxContext sandbox;
  private final Assignment assignment;

  private final Shim shim;
  private final Supplier<List<String>> seenSecrets;
  private boolean stopped;

  public CacheSaver(
      SandboxContext sandbox,
      Assignment assignment,
      Shim shim,
      Supplier<List<String>> seenSecrets) {
    this.sandbox = sandbox;
    this.assignment = assignment;

    this.shim = shim;
    this.seenSecrets = seenSecrets;
  }

  /** {@code installed} is what the install left. */
  synchronized void save(
      ToolCaches installed, SaveCacheRequest request, ServerStream<SaveCacheResponse> stream)
      throws IOException, InterruptedException {
    stopApplication();
    CachePaths paths = installed.paths();
    Path file = sandbox.layout().agent().resolve("cache.tar.zst");
    try {
      // To a file first: nothing leaves the sandbox until all of it has been searched.
      Archives.pack(
          paths.workspace(),
          paths.existing(request.getPart()),
          installed.unsafeToSave(),
          new SecretFinder(
              Stream.concat(AssignedSecrets.all(assignment).stream(), seenSecrets.get().stream())
                  .toList()),
          limited(file, request.getMaxBytes()));
      try (InputStream in = Files.newInputStream(file)) {
        stream.sendBytes(in, data -> SaveCacheResponse.newBuilder().setData(data).build());
      }
      StoredPart.Builder stored =
          StoredPart.newBuilder().setPart(request.getPart()).setSize(Files.size(file));
      stream.send(SaveCacheResponse.newBuilder().setStored(stored).build());
    } catch (IOException e) {
      // The reason is only in Postern's own words: a file's name is the branch's, and the
      // controller's log does not pass the gate.
      String reason =
          Stream.concat(Stream.of(e), Stream.of(e.getSuppressed()))
              .filter(Archives.Rejected.class::isInstance)
              .map(Throwable::getMessage)
              .findFirst()
              .orElse("it could not be read or sent");
      throw Status.FAILED_PRECONDITION.withDescription(reason).asRuntimeException();
    } finally {
      Files.deleteIfExists(file);
    }
  }

  private void stopApplication() throws IOException, InterruptedException {
    if (!stopped) {
      stopped = true;
      try {
        // In a pod, that is every process of the app container.
        shim.stopAllThen(
            GRACE,
            sandbox.kind() == SandboxKind.POD ? "kill -s KILL -- -1" : ":",
            sandbox.layout().workspace());
      } catch (JobFailure _) {
        // It has gone already.
      }
      if (sandbox.kind() == SandboxKind.PROCESS) {
        SandboxProcesses.kill(sandbox.name());
      }
    }
  }

  private static OutputStream limited(Path file, long maxBytes) throws IOException {
    return new FilterOutputStream(Files.newOutputStream(file)) {
      private long size;

      @Override
      public void write(byte[] bytes, int start, int length) throws IOException {
        size += length;
        if (size > maxBytes) {
          throw new Archives.Rejected(
              "it is larger than half of cache.size, or a fifth of the runner's free space");
        }
        out.write(bytes, start, length);
      }
    };
  }
}
