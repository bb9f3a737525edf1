package dev.postern.document;

/** A rule that a message breaks, at a path such as {@code requirements[0].steps[2]}. */
public record Violation(String path, String message) {
  public String describe() {
    return path + " " + message;
  }

  public Violation under(String parent) {
    return new Violation(parent + "." + path, message);
  }

  /** For {@code check(...).ifPresent(Violation::reject)}. */
  @SuppressWarnings("DoNotCallSuggester") // Throwing is its purpose.
  public void reject() {
    throw new InvalidInputException(describe());
  }
}
