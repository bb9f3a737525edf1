package dev.postern.controller.masking;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.ArtifactKind;
import dev.postern.support.masking.Detector;
import dev.postern.support.masking.Masker;
import dev.postern.support.masking.Scrubber;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ArtifactScrubberTest {
  private static final String SECRET = "pa\"ss wörd";
  private static final String HAR =
      """
      {"log": {"entries": [{
        "request": {"url": "http://localhost/?p=pa%22ss%20w%C3%B6rd",
          "headers": [{"value": "sid=short", "name": "Cookie"}, {"name": "Accept", "value": "text/html"}],
          "cookies": [{"name": "sid", "value": "short"}],
          "postData": {"text": "{\\"password\\":\\"pa\\\\\\"ss w\\\\u00f6rd\\"}"}},
        "response": {"content": {"text": "b3BhcXVl", "encoding": "base64"}}}]}}
      """;

  private static byte[] scrub(ArtifactKind kind, byte[] content) throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new ArtifactScrubber(
            new Scrubber(new Masker(List.of(SECRET)), Detector.BUILT_IN, Set.of()), false)
        .scrub(kind, new ByteArrayInputStream(content), out);
    return out.toByteArray();
  }

  private static byte[] zip(Map<String, byte[]> files) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream archive = new ZipOutputStream(bytes)) {
      for (var file : files.entrySet()) {
        archive.putNextEntry(new ZipEntry(file.getKey()));
        archive.write(file.getValue());
      }
    }
    return bytes.toByteArray();
  }

  @Test
  void aHarLosesSecretsCookiesAndBinaryBodies() throws Exception {
    assertThat(new String(scrub(ArtifactKind.ARTIFACT_KIND_HAR, HAR.getBytes(UTF_8)), UTF_8))
        .contains("?p=***\"", "\"text/html\"", "\\\"password\\\":\\\"***\\\"")
        .doesNotContain("short", "b3BhcXVl", "ss w");
  }

  @Test
  void aTraceIsCleanedInsideAndWhatCannotBeReadIsLeftOut() throws Exception {
    String body = "0123456789".repeat(4) + ".html";
    byte[] trace =
        zip(
            Map.of(
                "trace.network",
                (HAR.replace("\n", "") + "\n{\"_sha1\": \"" + body + "\"}").getBytes(UTF_8),
                "resources/" + body,
                "<p>pa&quot;ss wörd</p>".getBytes(UTF_8),
                "resources/inner.zip",
                zip(Map.of("a", SECRET.getBytes(UTF_8)))));

    Map<String, String> files = new TreeMap<>();
    var archive =
        new ZipInputStream(
            new ByteArrayInputStream(scrub(ArtifactKind.ARTIFACT_KIND_TRACE, trace)));
    for (ZipEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
      files.put(entry.getName(), new String(archive.readAllBytes(), UTF_8));
    }

    String renamed = files.keySet().iterator().next();
    assertThat(files).hasSize(2).containsEntry(renamed, "<p>***</p>");
    assertThat(files.get("trace.network"))
        .contains(renamed.replace("resources/", ""))
        .doesNotContain("short", body);
  }

  @Test
  void aTraceLosesTheElementsThatPlaywrightHasCut() throws Exception {
    byte[] log = "{\"message\": \"resolved to <p>key: pa\\\"ss w…</p>\"}".getBytes(UTF_8);
    var archive =
        new ZipInputStream(
            new ByteArrayInputStream(
                scrub(ArtifactKind.ARTIFACT_KIND_TRACE, zip(Map.of("trace.trace", log)))));
    archive.getNextEntry();

    assertThat(new String(archive.readAllBytes(), UTF_8)).contains("\"resolved to <…>\"");
  }

  @ParameterizedTest
  @EnumSource(
      names = {
        "ARTIFACT_KIND_HAR",
        "ARTIFACT_KIND_TRACE",
        "ARTIFACT_KIND_SCREENSHOT",
        "UNRECOGNIZED"
      })
  void whatIsNotWhatItClaimsCannotBeCleaned(ArtifactKind kind) {
    assertThatThrownBy(() -> scrub(kind, SECRET.getBytes(UTF_8)))
        .isInstanceOf(Uncleanable.class)
        .hasMessageNotContaining("wörd");
  }
}
