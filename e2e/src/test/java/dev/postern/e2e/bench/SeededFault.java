package dev.postern.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Locale;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What is done to a clean application. It is also the label: the verdict that a review must give.
 */
enum SeededFault {
  CLEAN,
  LOGIC_BUG,
  RENDER_CRASH,
  UNDECLARED_IMPORT,
  MISSING_VERSION,
  SYNTAX_ERROR,
  TYPE_ONLY;

  private static final Set<String> OF_BROKEN_CODE =
      Set.of("builtin.error-overlay", "builtin.server-error");
  private static final Set<String> OF_A_CRASH =
      Set.of(
          "builtin.error-overlay",
          "builtin.server-error",
          "builtin.uncaught-exception",
          "builtin.blank-page");

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  void inject(Stack stack, Path app) throws IOException {
    Path file = app.resolve(stack.file());
    boolean python = stack.isPython();
    boolean typed = !stack.file().endsWith(".js");
    switch (this) {
      case CLEAN -> {}
      case LOGIC_BUG -> replace(file, stack.count(), stack.miscount());
      case RENDER_CRASH ->
          atRender(stack, file, python ? "None.missing" : "JSON.parse('null').missing.name;");
      case SYNTAX_ERROR -> atRender(stack, file, python ? "x = = 1" : "const = ;");
      case UNDECLARED_IMPORT -> {
        replace(
            file,
            stack.top(),
            stack.top()
                + (python
                    ? "import leftpad\n"
                    : typed
                        ? "import leftPad from 'left-pad';\n"
                        : "var leftPad = require('left-pad');\n"));
        atRender(stack, file, python ? "print(leftpad)" : "console.log(leftPad);");
      }
      case MISSING_VERSION -> {
        if (!python) {
          ObjectNode manifest = (ObjectNode) Shell.JSON.readTree(app.resolve("package.json"));
          manifest.withObjectProperty("dependencies").put("left-pad", "99.0.0");
          Files.writeString(app.resolve("package.json"), manifest.toPrettyString());
        } else if (Files.exists(app.resolve("requirements.txt"))) {
          replace(app.resolve("requirements.txt"), "\n", "==99.0\n");
        } else {
          replace(app.resolve("pyproject.toml"), "\"fastapi\"", "\"fastapi==99.0\"");
        }
      }
      case TYPE_ONLY -> {
        if (stack.broken() == Stack.Broken.AT_THE_BUILD) {
          // Angular refuses to serve a type error, so this one goes where only the tests' compiler
          // looks.
          replace(
              app.resolve("src/app/app.spec.ts"),
              "describe(",
              "const wrong: number = 'text';\ndescribe(");
        } else {
          atRender(
              stack,
              file,
              python
                  ? "wrong: int = 'text'"
                  : (typed ? "const wrong: number" : "/** @type {number} */ const wrong")
                      + " = 'text'; console.log(wrong);");
        }
      }
    }
  }

  /** Whether a result has the right outcome, for the right reason. */
  boolean isReportedBy(JsonNode result, Stack stack) {
    String outcome = result.get("outcome").asString();
    String failure = result.at("/failure/class").asString("");
    Set<String> unmet = Benchmarks.blocking(result);
    return switch (this) {
      case CLEAN, TYPE_ONLY -> outcome.equals("passed");
      case LOGIC_BUG ->
          outcome.equals("failed")
              && unmet.equals(Set.of("counter"))
              && result.at("/findings/0/step").asInt() == 3;
      case RENDER_CRASH -> outcome.equals("failed") && !Collections.disjoint(unmet, OF_A_CRASH);
      case MISSING_VERSION -> failure.equals("setup-failed");
      case UNDECLARED_IMPORT, SYNTAX_ERROR ->
          switch (stack.broken()) {
            case ON_THE_PAGE ->
                outcome.equals("failed") && !Collections.disjoint(unmet, OF_BROKEN_CODE);
            case AT_THE_BUILD -> failure.equals("build-failed");
            case AT_THE_START -> failure.equals("app-exited");
          };
    };
  }

  private static void atRender(Stack stack, Path file, String statement) throws IOException {
    replace(file, stack.render(), statement + "\n    " + stack.render());
  }

  private static void replace(Path file, String old, String replacement) throws IOException {
    String text = Files.readString(file);
    assertThat(text).as(file.toString()).contains(old);
    Files.writeString(
        file,
        text.substring(0, text.indexOf(old))
            + replacement
            + text.substring(text.indexOf(old) + old.length()));
  }
}
