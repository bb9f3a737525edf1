package dev.postern.e2e.support;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** An installed postern command, with a home and a temporary directory of its own. */
public record Postern(Path program, Path home, Map<String, String> variables) {
  public static final Path BUILT = Shell.CHECKOUT.resolve("target/postern/bin/postern");

  /** A test's servers do not live long enough to repay the optimising compiler. */
  public static final String SHORT_LIVED = "-XX:TieredStopAtLevel=1";

  public static Postern in(Path home) {
    return new Postern(BUILT, home, Map.of());
  }

  public Postern with(String name, String value) {
    Map<String, String> more = new HashMap<>(variables);
    more.put(name, value);
    return new Postern(program, home, more);
  }

  public Shell.Running start(Object... arguments) throws IOException {
    Path temporary = Files.createDirectories(home.resolve("tmp"));
    return Shell.start(
        home,
        with("POSTERN_JAVA_OPTIONS", variables.getOrDefault("POSTERN_JAVA_OPTIONS", SHORT_LIVED))
            .with("POSTERN_HOME", home.toString())
            .with("TMPDIR", temporary.toString())
            .variables(),
        program,
        arguments);
  }

  @CanIgnoreReturnValue
  public Shell.Result run(Object... arguments) throws Exception {
    return start(arguments).await();
  }

  /** Each finding's verdict, by its id. */
  public static Map<String, String> verdicts(JsonNode result) {
    return result
        .get("findings")
        .valueStream()
        .collect(
            Collectors.toMap(
                each -> each.get("id").asString(), each -> each.get("verdict").asString()));
  }

  /** Such as "setup setup-failed". */
  public static String failure(JsonNode result) {
    return result.at("/failure/phase").asString("")
        + " "
        + result.at("/failure/class").asString("");
  }
}
