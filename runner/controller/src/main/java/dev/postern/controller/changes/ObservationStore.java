package dev.postern.controller.changes;

import com.google.protobuf.ByteString;
import dev.postern.controller.release.ContentSource;
import dev.postern.proto.agent.Capture;
import dev.postern.proto.agent.Observation;
import dev.postern.proto.agent.View;
import dev.postern.support.Ids;
import dev.postern.support.masking.Masker;
import dev.postern.support.sandbox.Captures;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SealedFiles;
import dev.postern.support.storage.SealedStreams;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Observations, each as a directory with an index and its captures. It keeps nothing in memory, so
 * several processes can share it, and any of it may be deleted at any time. No sandbox can reach
 * it.
 */
public record ObservationStore(
    Path directory, Optional<SealedStreams> encryption, InstantSource clock) {
  private static final long MAX_BYTES = 1L << 30;
  private static final long MAX_BYTES_OF_ONE = MAX_BYTES / 4;
  private static final Duration LIFETIME = Duration.ofDays(2);
  private static final String INDEX = "index";

  /** Keeps a key from giving away the secrets that it was made from. */
  byte[] salt() throws IOException {
    try (InputStream in = open("", "salt")) {
      return in.readAllBytes();
    } catch (NoSuchFileException _) {
      PrivateFiles.directory(directory);
      ByteString salt = ByteString.copyFromUtf8(Ids.next() + Ids.next());
      write("", "salt", salt);
      return salt.toByteArray();
    }
  }

  /** Copies an observation out of its sandbox. It exists only once it is whole. */
  void put(String key, Observation seen, Function<String, ContentSource> agentFiles, Masker masker)
      throws IOException {
    Files.createDirectories(PrivateFiles.directory(directory).resolve(key));
    Observation.Builder index = seen.toBuilder().clearLinked().clearVerdicts();
    seen.getLinkedList().forEach(pattern -> index.addLinked(masker.mask(pattern)));
    seen.getVerdictsMap().forEach((id, verdict) -> index.putVerdicts(masker.mask(id), verdict));
    long bytes = 0;
    for (View.Builder view : index.getViewsBuilderList()) {
      view.setPath(masker.mask(view.getPath()))
          .setPattern(masker.mask(view.getPattern()))
          .setReferrer(masker.mask(view.getReferrer()))
          .getProblemsBuilderList()
          .forEach(problem -> problem.setText(masker.mask(problem.getText())));
      List<String> names = List.copyOf(view.getCapturesList());
      view.clearCaptures();
      for (String name : bytes < MAX_BYTES_OF_ONE ? names : List.<String>of()) {
        try (InputStream in = agentFiles.apply(name).open()) {
          ByteString capture =
              masked(Capture.parseFrom(in.readNBytes(Captures.MAX_BYTES)), masker).toByteString();
          // A name of its own, so that two jobs which store one base at once do not mix their
          // captures.
          String stored = Ids.next();
          write(key, stored, capture);
          view.addCaptures(stored);
          bytes += capture.size();
        }
      }
    }
    write(key, INDEX, index.build().toByteString());
    trim();
  }

  /**
   * A later job's gate does not know the secrets that this one's browser saw, so none may be
   * stored.
   */
  private static Capture masked(Capture capture, Masker masker) {
    Capture.Builder clean = capture.toBuilder().setTree(masker.mask(capture.getTree()));
    if (!masker.mask(capture.getShownText()).equals(capture.getShownText())) {
      clean.clearPng().clearShownText().clearDetections().clearBoxes();
    }
    clean.getBoxesBuilderList().stream()
        .filter(box -> !box.getText().isEmpty())
        .forEach(box -> box.setText(masker.mask(box.getText())));
    return clean.build();
  }

  /** Empty also if it is damaged, or was stored with another key. */
  Optional<ObservationDiff.Side> find(String key) {
    try (InputStream in = open(key, INDEX)) {
      Observation index = Observation.parseFrom(in);
      return Optional.of(
          new ObservationDiff.Side(
              index,
              name -> {
                try (InputStream capture = open(key, name)) {
                  return Capture.parseFrom(capture);
                }
              }));
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  void write(String key, String name, ByteString content) throws IOException {
    new SealedFiles(encryption).write(directory.resolve(key).resolve(name), key + name, content);
  }

  InputStream open(String key, String name) throws IOException {
    return new SealedFiles(encryption).open(directory.resolve(key).resolve(name), key + name);
  }

  void delete(String key) throws IOException {
    Directories.delete(directory.resolve(key));
  }

  /** Deletes what has expired, and then the oldest. */
  public void trim() throws IOException {
    Map<Path, Long> writtenAt = new HashMap<>();
    Directories.list(directory).stream()
        .filter(Files::isDirectory)
        .forEach(each -> writtenAt.put(each, each.toFile().lastModified()));
    long kept = 0;
    for (var each :
        writtenAt.entrySet().stream()
            .sorted(Map.Entry.<Path, Long>comparingByValue().reversed())
            .toList()) {
      kept +=
          Directories.list(each.getKey()).stream().mapToLong(file -> file.toFile().length()).sum();
      if (kept > MAX_BYTES || clock.millis() - each.getValue() > LIFETIME.toMillis()) {
        Directories.delete(each.getKey());
      }
    }
  }
}
