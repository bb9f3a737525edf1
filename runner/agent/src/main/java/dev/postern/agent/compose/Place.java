package dev.postern.agent.compose;

import dev.postern.document.InvalidInputException;

/**
 * Where a value was written, which decides what it means even after files have been merged.
 *
 * @param directory what its relative paths start from
 */
record Place(String file, String directory, Variables variables, int line) {
  Place atLine(int other) {
    return new Place(file, directory, variables, other);
  }

  String describe(String message) {
    return file + ", line " + line + ": " + message;
  }

  InvalidInputException problem(String message) {
    return new InvalidInputException(describe(message));
  }

  String withoutNul(String text) {
    if (text.indexOf('\0') >= 0) {
      throw problem("a value holds a NUL character");
    }
    return text;
  }
}
