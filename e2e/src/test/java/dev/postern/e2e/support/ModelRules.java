package dev.postern.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import tools.jackson.databind.JsonNode;

/** What each API's documentation requires of a request. */
final class ModelRules {
  private ModelRules() {}

  static void check(String api, HttpExchange exchange, String text, JsonNode request)
      throws Exception {
    Headers headers = exchange.getRequestHeaders();
    assertThat(exchange.getRequestMethod() + " " + headers.getFirst("Content-Type"))
        .isEqualTo("POST application/json");
    String path = exchange.getRequestURI().getRawPath();
    switch (api) {
      case "anthropic" -> {
        assertThat(
                List.of(path, headers.getFirst("x-api-key"), headers.getFirst("anthropic-version")))
            .containsExactly("/v1/messages", FakeModel.KEY, "2023-06-01");
        messages(request, "model");
      }
      case "bedrock" -> {
        assertThat(List.of(path, request.path("anthropic_version").asString()))
            .containsExactly("/model/vendor.fake-v1%3A0/invoke", "bedrock-2023-05-31");
        signature(path, headers, text);
        messages(request, "anthropic_version");
      }
      default -> {
        assertThat(List.of(path, headers.getFirst("Authorization")))
            .containsExactly("/v1/chat/completions", "Bearer " + FakeModel.KEY);
        completions(request);
      }
    }
  }

  private static void messages(JsonNode request, String ownKey) {
    assertThat(request.propertyNames())
        .contains(ownKey, "max_tokens", "messages")
        .isSubsetOf(ownKey, "max_tokens", "messages", "system", "tools", "tool_choice");
    request.get("tools").forEach(tool -> tool(tool, "input_schema"));
    List<String> awaited = List.of();
    for (JsonNode message : request.get("messages")) {
      JsonNode content = message.get("content");
      assertThat(message.get("role").asString()).isIn("user", "assistant");
      assertThat(content.isString() ? content.asString().isBlank() : content.isEmpty())
          .as("empty content")
          .isFalse();
      assertThat(values(content, "tool_result", "tool_use_id"))
          .as("the results of the calls just before")
          .isEqualTo(awaited);
      awaited = values(content, "tool_use", "id");
      if (message.get("role").asString().equals("assistant")) {
        assertThat(values(content, "thinking", "signature")).containsExactly("signed");
      }
      content
          .findValues("source")
          .forEach(source ->
              assertThat(
                      source.get("type").asString()
                          + " "
                          + source.get("media_type").asString()
                          + " "
                          + source.get("data").asString())
                  .startsWith("base64 image/png iVBOR"));
    }
    assertThat(request.get("messages").valueStream().toList().getLast().get("role").asString())
        .isEqualTo("user");
  }

  private static List<String> values(JsonNode blocks, String type, String key) {
    return blocks
        .valueStream()
        .filter(block -> block.path("type").asString("").equals(type))
        .map(block -> block.get(key).asString())
        .toList();
  }

  private static void completions(JsonNode request) {
    assertThat(request.propertyNames())
        .contains("model", "messages")
        .isSubsetOf("model", "messages", "max_completion_tokens", "tools", "tool_choice");
    request
        .get("tools")
        .forEach(tool -> {
          assertThat(tool.get("type").asString()).isEqualTo("function");
          tool(tool.get("function"), "parameters");
        });
    List<String> awaited = new ArrayList<>();
    for (JsonNode message : request.get("messages")) {
      if (message.get("role").asString().equals("tool")) {
        assertThat(
                message.get("content").isString()
                    && awaited.remove(message.get("tool_call_id").asString()))
            .as("text that answers a call")
            .isTrue();
      } else {
        assertThat(awaited).as("calls with no answer").isEmpty();
        assertThat(message.has("tool_calls") && message.get("tool_calls").isEmpty())
            .as("an empty list of calls")
            .isFalse();
        awaited.addAll(values(message.path("tool_calls"), "function", "id"));
      }
    }
    assertThat(awaited).isEmpty();
  }

  private static void tool(JsonNode tool, String schemaKey) {
    JsonNode schema = tool.get(schemaKey);
    assertThat(tool.get("name").asString()).matches("[\\w-]{1,64}");
    assertThat(schema.get("type").asString()).isEqualTo("object");
    assertThat(schema.propertyNames())
        .contains("properties")
        .doesNotContain("anyOf", "oneOf", "allOf");
    schema
        .findValuesAsString("$ref")
        .forEach(reference ->
            assertThat(schema.at(reference.substring(1)).isObject()).as(reference).isTrue());
  }

  /** Signature Version 4, in which a path is escaped a second time. */
  private static void signature(String path, Headers headers, String body) throws Exception {
    Matcher given =
        Pattern.compile(
                "AWS4-HMAC-SHA256 Credential=fake/(\\d{8}/eu-central-1/bedrock/aws4_request), SignedHeaders=(\\S+), Signature=(\\w+)")
            .matcher(headers.getFirst("Authorization"));
    assertThat(given.matches()).as(headers.getFirst("Authorization")).isTrue();
    String canonical =
        String.join(
            "\n",
            "POST",
            path.replace("%", "%25"),
            "",
            Stream.of(given.group(2).split(";", -1))
                .map(name -> name + ":" + headers.getFirst(name) + "\n")
                .collect(Collectors.joining()),
            given.group(2),
            sha256(body));
    byte[] key = ("AWS4" + FakeModel.KEY).getBytes(UTF_8);
    for (String part :
        Stream.concat(
                Stream.of(given.group(1).split("/", -1)),
                Stream.of(
                    String.join(
                        "\n",
                        "AWS4-HMAC-SHA256",
                        headers.getFirst("X-Amz-Date"),
                        given.group(1),
                        sha256(canonical))))
            .toList()) {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      key = mac.doFinal(part.getBytes(UTF_8));
    }
    assertThat(given.group(3)).isEqualTo(HexFormat.of().formatHex(key));
  }

  private static String sha256(String text) throws Exception {
    return HexFormat.of()
        .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
  }
}
