package dev.postern.agent.cache;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.agent.context.FileOwnership;
import dev.postern.proto.agent.CacheEntry;
import dev.postern.proto.agent.CachePart;
import dev.postern.proto.agent.OfferCacheRequest;
import dev.postern.support.ErrorText;
import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.storage.Directories;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/**
 * Where archives are unpacked while the checkout runs, or before there is a job. Nothing arrives
 * here once it is closed, and it is emptied before any of the branch's code runs.
 */
public final class CacheStaging {
  private static final Duration OFFER_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration STALL_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration TOTAL_TIMEOUT = Duration.ofSeconds(90);

  private record Slot(String entry, CachePart part) {}

  private record Unpacker(Thread thread, Path target) {
    void stop() throws InterruptedException {
      do {
        thread.interrupt();
      } while (!thread.join(Duration.ofMillis(100)));
    }
  }

  private final SandboxLayout layout;
  private final Path directory;
  private final CompletableFuture<CacheEntry> offered = new CompletableFuture<>();
  private volatile long progressAt;

  @GuardedBy("this")
  private final Map<Slot, CompletableFuture<Path>> slots = new HashMap<>();

  @GuardedBy("this")
  private final Map<Slot, Unpacker> unpackers = new HashMap<>();

  @GuardedBy("this")
  private final List<Thread> deleters = new ArrayList<>();

  @GuardedBy("this")
  private Function<CacheEntry, List<CachePart>> wants = _ -> List.of();

  @GuardedBy("this")
  private boolean closed;

  public CacheStaging(SandboxLayout layout) {
    this.layout = layout;
    directory = layout.workspace().resolve("staged");
  }

  /** Returns the parts to send. */
  public synchronized List<CachePart> offer(OfferCacheRequest offer) {
    if (closed || offered.isDone()) {
      return List.of();
    }
    CacheEntry entry = offer.getEntry();
    List<CachePart> needed = new ArrayList<>();
    for (CachePart part : offer.getGuess() ? entry.getWantedList() : wants.apply(entry)) {
      if (has(entry, part)
          && slots.putIfAbsent(new Slot(entry.getId(), part), new CompletableFuture<>()) == null) {
        needed.add(part);
      }
    }
    progressAt = System.nanoTime();
    List.copyOf(slots.keySet()).stream()
        .filter(slot -> !slot.entry().equals(entry.getId()))
        .forEach(this::discard);
    if (!offer.getGuess()) {
      offered.complete(entry);
    }
    return needed;
  }

  /** At once, since a wrong guess must not slow the right answer or fill the disk. */
  private synchronized void discard(Slot slot) {
    slots.remove(slot);
    Unpacker unpacker = unpackers.remove(slot);
    if (unpacker != null) {
      deleters.add(
          Thread.startVirtualThread(() -> {
            try {
              unpacker.stop();
              Directories.delete(unpacker.target());
            } catch (IOException | InterruptedException _) {
              // Closing deletes what is left.
            }
          }));
    }
  }

  static boolean has(CacheEntry entry, CachePart part) {
    return entry.getPartsList().stream().anyMatch(stored -> stored.getPart() == part);
  }

  /** Unpacks on a thread of its own. The result fails if the part was not asked for. */
  synchronized CompletableFuture<Path> receive(String entry, CachePart part, InputStream archive) {
    Slot slot = new Slot(entry, part);
    CompletableFuture<Path> result = slots.get(slot);
    if (closed || result == null || unpackers.containsKey(slot)) {
      return CompletableFuture.failedFuture(new CancellationException("it was not asked for"));
    }
    Path target = directory.resolve(Integer.toString(unpackers.size() + deleters.size()));
    Runnable unpack = () -> unpack(archive, target, result);
    unpackers.put(
        slot, new Unpacker(Thread.ofPlatform().daemon().name("cache").start(unpack), target));
    return result;
  }

  private void unpack(InputStream archive, Path target, CompletableFuture<Path> result) {
    try (InputStream watched =
        new FilterInputStream(archive) {
          @Override
          public int read(byte[] bytes, int start, int length) throws IOException {
            progressAt = System.nanoTime();
            return super.read(bytes, start, length);
          }
        }) {
      Files.createDirectories(directory);
      Archives.unpack(watched, target);
      FileOwnership.giveToApplication(layout, target);
      result.complete(target);
    } catch (IOException | RuntimeException e) {
      result.completeExceptionally(e);
    }
  }

  /**
   * Empty if the controller has no cache, or does not answer. {@code sendQuery} sends the query.
   */
  Optional<CacheEntry> ask(Function<CacheEntry, List<CachePart>> wanted, Runnable sendQuery) {
    synchronized (this) {
      wants = wanted;
    }
    sendQuery.run();
    CacheEntry none = CacheEntry.getDefaultInstance();
    var entry =
        offered.completeOnTimeout(none, OFFER_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS).join();
    return entry.getId().isEmpty() ? Optional.empty() : Optional.of(entry);
  }

  /** Returns where the part was unpacked. */
  Path await(CacheEntry entry, CachePart part, long since)
      throws IOException, InterruptedException {
    Future<Path> result;
    synchronized (this) {
      result = requireNonNull(slots.get(new Slot(entry.getId(), part)));
    }
    while (true) {
      try {
        return result.get(100, TimeUnit.MILLISECONDS);
      } catch (ExecutionException e) {
        throw new IOException(ErrorText.of(requireNonNull(e.getCause())));
      } catch (TimeoutException _) {
        if (System.nanoTime() - progressAt > STALL_TIMEOUT.toNanos()
            || System.nanoTime() - since > TOTAL_TIMEOUT.toNanos()) {
          throw new IOException("it came too slowly");
        }
      }
    }
  }

  void close() throws IOException, InterruptedException {
    List<Unpacker> running;
    List<Thread> deleting;
    synchronized (this) {
      closed = true;
      running = List.copyOf(unpackers.values());
      deleting = List.copyOf(deleters);
    }
    for (Unpacker unpacker : running) {
      unpacker.stop();
    }
    for (Thread thread : deleting) {
      thread.join();
    }
    Directories.delete(directory);
  }
}
