package dev.postern.document;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Something that a person supplied is wrong. The message is for them, and never holds a secret. */
public final class InvalidInputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public InvalidInputException(String message) {
    super(message);
  }

  /** Names a file that could not be read, and why. */
  public static InvalidInputException unreadable(Path file, IOException cause) {
    String reason =
        switch (cause) {
          case NoSuchFileException _ -> "no such file";
          case AccessDeniedException _ -> "permission denied";
          case CharacterCodingException _ -> "it is not UTF-8 text; save it as UTF-8";
          default -> cause.getMessage();
        };
    return new InvalidInputException(file + ": " + reason);
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
