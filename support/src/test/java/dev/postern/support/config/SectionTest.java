package dev.postern.support.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.document.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SectionTest {
  @TempDir Path directory;

  private Section read(String text) throws IOException {
    return Section.read(Files.writeString(directory.resolve("a.conf"), text));
  }

  @Test
  void errorsGiveFileAndLine() {
    assertThatThrownBy(() -> read("\nlisen = 1").only("listen"))
        .hasMessageEndingWith("a.conf, line 2: unknown key \"lisen\"; did you mean \"listen\"?");
    assertThatThrownBy(() -> read("\n\nsize = big").number("size", 1, 1, 2))
        .hasMessageContaining("a.conf, line 3: size has type STRING");
    assertThatThrownBy(() -> read("a {\nb = [")).hasMessageContaining("a.conf, line 2");
  }

  @Test
  void includesAreFilesThatExist() throws IOException {
    Files.writeString(directory.resolve("b.conf"), "name = included");

    assertThat(read("include \"b.conf\"").text("name")).isEqualTo("included");
    assertThatThrownBy(() -> read("include \"absent.conf\"")).hasMessageContaining("no such file");
    assertThatThrownBy(() -> read("include \"a.conf\"")).hasMessageContaining("nest more than");
    assertThatThrownBy(() -> read("include url(\"http://127.0.0.1:1/\")"))
        .hasMessageContaining("only files");
    assertThatThrownBy(() -> read("include \"http://127.0.0.1:1/\""))
        .hasMessageContaining("only files");
  }

  @Test
  void whatWouldUseUpTheStackOrTheMemoryIsRefusedByItsLimit() {
    String chain =
        IntStream.range(1, 12)
            .mapToObj(n -> "a" + n + " = [" + ("${a" + (n - 1) + "},").repeat(8) + "]\n")
            .collect(Collectors.joining());
    Map.of(
            "a = " + "[".repeat(3000) + "]".repeat(3000), "limit of 100",
            "a.".repeat(50_000) + "a = 1", "limit of 100",
            "a0 = lol\n" + chain, "limit of 16 MiB",
            "a = lol\n" + "a = ${a}${a}\n".repeat(40), "limit of 16 MiB",
            "a = lol\n" + "a = ${?a}${?a}${?a}\n".repeat(40), "limit of 16 MiB")
        .forEach((text, limit) ->
            assertThatThrownBy(() -> Section.parse("policy.conf", text, Path.of("")))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(limit));
  }

  @Test
  void ordinarySubstitutionsAreFarFromTheLimit() {
    String text =
        "team = [appsec]\nrules = []\n"
            + "rules += { approvers = ${team}, home = ${?HOME} }\n".repeat(60);

    assertThat(Section.parse("policy.conf", text, Path.of("")).sections("rules")).hasSize(60);
  }
}
