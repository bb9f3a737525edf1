package dev.postern.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;

/** Reads commands from the manual, so that tests run what users are told to. */
public final class Manual {
  private Manual() {}

  /** The first block of shell commands under a heading. */
  public static String commands(String page, String heading) throws IOException {
    String text = Files.readString(Shell.CHECKOUT.resolve("docs/" + page));
    assertThat(text).contains("# " + heading + "\n");
    int start = text.indexOf("```sh\n", text.indexOf("# " + heading + "\n")) + "```sh\n".length();
    return text.substring(start, text.indexOf("```", start));
  }
}
