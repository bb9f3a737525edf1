package dev.postern.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.cli.context.Installation;
import dev.postern.document.Document;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Json;
import dev.postern.document.Times;
import dev.postern.proto.SignInResponse;
import dev.postern.support.page.Pages;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Optional;

/** What postern login has got, in a file for each server that only this user can read. */
public final class SavedSignIns {
  private SavedSignIns() {}

  /** Throws if the sign-in has ended. */
  public static Optional<String> tokenFor(String url) {
    Path file = fileOf(url);
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    SignInResponse saved =
        Document.json(file.toString(), TextFiles.read(file, 64 * 1024))
            .readKnownInto(SignInResponse.newBuilder())
            .build();
    if (!InstantSource.system().instant().isBefore(Times.toInstant(saved.getExpiresAt()))) {
      throw new InvalidInputException(
          "your sign-in at "
              + url
              + " ended at "
              + Pages.time(saved.getExpiresAt())
              + "; sign in again with postern login");
    }
    return Optional.of(saved.getToken());
  }

  static void save(String url, SignInResponse signIn) throws IOException {
    PrivateFiles.directory(directory());
    PrivateFiles.write(fileOf(url), Json.pretty(signIn).getBytes(UTF_8));
  }

  private static Path fileOf(String url) {
    return directory().resolve(Digests.of(url.replaceFirst("/+$", "")));
  }

  private static Path directory() {
    return Installation.state().resolve("sign-ins");
  }
}
