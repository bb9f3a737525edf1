package dev.postern.e2e.bench;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** How a review's verdict on a statement compares with the statement's label. */
record GradedVerdict(Page.Statement statement, Grade grade, String detail) {
  enum Grade {
    RIGHT,
    FALSE_PASS,
    FALSE_FAILURE,
    UNVERIFIED
  }

  static GradedVerdict of(Page.Statement statement, JsonNode result) {
    Optional<JsonNode> found =
        result
            .path("findings")
            .valueStream()
            .filter(each -> each.get("id").asString().equals(statement.id()))
            .findAny();
    if (found.isEmpty()) {
      return new GradedVerdict(
          statement, Grade.UNVERIFIED, "No finding: " + result.path("failure"));
    }
    JsonNode finding = found.get();
    String detail = finding.path("detail").asString("");
    return switch (finding.get("verdict").asString()) {
      case "met" ->
          statement.holds()
              ? blockedBy(finding, result)
                  .map(check -> new GradedVerdict(statement, Grade.FALSE_FAILURE, check))
                  .orElseGet(() -> new GradedVerdict(statement, Grade.RIGHT, detail))
              : new GradedVerdict(statement, Grade.FALSE_PASS, detail);
      case "unmet" ->
          new GradedVerdict(
              statement,
              statement.holds() ? Grade.FALSE_FAILURE : Grade.RIGHT,
              "Step " + finding.path("step") + ": " + detail);
      default -> new GradedVerdict(statement, Grade.UNVERIFIED, detail);
    };
  }

  /** A built-in check gives as its evidence the pictures of the requirement that tripped it. */
  private static Optional<String> blockedBy(JsonNode finding, JsonNode result) {
    List<JsonNode> pictures = finding.path("evidence").valueStream().toList();
    return result
        .get("findings")
        .valueStream()
        .filter(check -> check.path("evidence").valueStream().anyMatch(pictures::contains))
        .filter(check -> Benchmarks.blocking(result).contains(check.get("id").asString()))
        .map(check -> check.get("id").asString() + ": " + check.path("detail").asString(""))
        .findFirst();
  }

  /** A row for each kind of page, and one for all. */
  static String table(List<GradedVerdict> all) {
    return "| Kind | Statements | Right | False passes | False failures | Unverified |\n"
        + "|---".repeat(6)
        + "|\n"
        + all.stream()
            .map(each -> each.statement().kind())
            .distinct()
            .map(kind ->
                row(
                    kind,
                    all.stream().filter(each -> each.statement().kind().equals(kind)).toList()))
            .collect(Collectors.joining())
        + row("All", all);
  }

  private static String row(String kind, List<GradedVerdict> some) {
    return Stream.of(Grade.values())
        .map(grade -> String.valueOf(some.stream().filter(each -> each.grade() == grade).count()))
        .collect(Collectors.joining(" | ", "| " + kind + " | " + some.size() + " | ", " |\n"));
  }

  @Override
  public String toString() {
    return grade + " " + statement.id() + ": " + detail.replace('\n', ' ');
  }
}
