package dev.postern.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * An entry of accuracy/pages/KIND.yaml: a page, with what a person would and would not say of it.
 *
 * @param name KIND/id. The page is served at /KIND/id/.
 * @param files the page itself as index.html, and those of the key {@code files} beside it
 * @param script JSX that imports from accuracy/libraries, to be bundled and loaded by the page
 * @param slow whether it takes over about four seconds
 */
record Page(
    String name,
    Map<String, String> files,
    Optional<String> script,
    boolean slow,
    List<Statement> statements) {
  private static final List<String> KEYS =
      List.of("id", "report", "slow", "page", "files", "script", "right", "wrong");
  private static final String START = "<!doctype html>\n";
  private static final String BUNDLE =
      """
      <link rel="stylesheet" href="script.css"><script type="module" src="script.js"></script>
      """;

  /** Steps that hold on the page if {@code holds}, and otherwise do not. */
  record Statement(String page, String id, boolean holds, JsonNode steps) {
    String kind() {
      return page.substring(0, page.indexOf('/'));
    }

    Map<String, Object> requirement() {
      return Map.of(
          "id",
          id,
          "steps",
          Stream.concat(Stream.of(Map.of("goto", "/" + page + "/")), steps.valueStream()).toList());
    }
  }

  static List<Page> all() throws IOException {
    List<Page> pages = new ArrayList<>();
    try (Stream<Path> files = Files.list(Benchmarks.RESOURCES.resolve("pages"))) {
      for (Path file : files.sorted().toList()) {
        String kind = file.getFileName().toString().replace(".yaml", "");
        YAMLMapper.shared().readTree(file).forEach(entry -> pages.add(of(kind, entry)));
      }
    }
    assertThat(pages).extracting(Page::name).doesNotHaveDuplicates();
    return pages;
  }

  private static Page of(String kind, JsonNode entry) {
    String name = kind + "/" + entry.required("id").asString();
    assertThat(entry.propertyNames()).as(name).isSubsetOf(KEYS).containsAnyOf("right", "wrong");
    Optional<String> script = entry.optional("script").map(JsonNode::asString);
    Map<String, String> files =
        Stream.concat(
                Stream.of(
                    Map.entry(
                        "index.html",
                        START
                            + entry.required("page").asString()
                            + (script.isPresent() ? BUNDLE : ""))),
                entry
                    .path("files")
                    .propertyStream()
                    .map(file -> Map.entry(file.getKey(), file.getValue().asString())))
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    return new Page(
        name,
        files,
        script,
        entry.path("slow").asBoolean(false),
        Stream.of("right", "wrong")
            .filter(entry::has)
            .flatMap(label -> statements(name, label, entry.get(label)))
            .toList());
  }

  /** A list of steps is one statement, and a list of such lists is several. */
  private static Stream<Statement> statements(String page, String label, JsonNode written) {
    String id = page.replace('/', '.') + "." + label;
    boolean holds = label.equals("right");
    return written.path(0).isArray()
        ? IntStream.range(0, written.size())
            .mapToObj(
                index -> new Statement(page, id + "-" + (index + 1), holds, written.get(index)))
        : Stream.of(new Statement(page, id, holds, written));
  }

  boolean isQuick() {
    return !slow && script.isEmpty();
  }
}
