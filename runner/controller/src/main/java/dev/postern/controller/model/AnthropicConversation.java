package dev.postern.controller.model;

import dev.postern.proto.tunnel.Result;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The Messages API, at Anthropic or through Bedrock's InvokeModel. */
final class AnthropicConversation implements Conversation {
  private final Map<String, Object> request = new LinkedHashMap<>();
  private final List<Map<String, Object>> messages = new ArrayList<>();

  AnthropicConversation(ModelConfig config, String system, List<Offered> tools) {
    request.putAll(
        config.api() == ModelConfig.Api.BEDROCK
            ? Map.of("anthropic_version", "bedrock-2023-05-31")
            : Map.of("model", config.name()));
    request.put("max_tokens", config.budget().tokensPerReply());
    request.put("system", system);
    request.put(
        "tools",
        tools.stream()
            .map(tool ->
                Map.of(
                    "name",
                    tool.name(),
                    "description",
                    tool.description(),
                    "input_schema",
                    tool.schema()))
            .toList());
    request.put("messages", messages);
  }

  @Override
  public void say(String text) {
    messages.add(Map.of("role", "user", "content", text));
  }

  @Override
  public void answer(List<Result> results) {
    messages.add(
        Map.of(
            "role",
            "user",
            "content",
            results.stream()
                .map(result ->
                    Map.of(
                        "type",
                        "tool_result",
                        "tool_use_id",
                        result.call().id(),
                        "is_error",
                        result.isError(),
                        "content",
                        Stream.concat(
                                Stream.of(Map.of("type", "text", "text", result.text())),
                                result.image().stream()
                                    .map(png ->
                                        Map.of(
                                            "type",
                                            "image",
                                            "source",
                                            Map.of(
                                                "type",
                                                "base64",
                                                "media_type",
                                                "image/png",
                                                "data",
                                                png))))
                            .toList()))
                .toList()));
  }

  @Override
  public Map<String, Object> request() {
    return request;
  }

  @Override
  public Turn hear(JsonNode response) throws ModelFailure {
    JsonNode content = response.path("content");
    if (!content.isArray()) {
      throw new ModelFailure("The model's answer is not one of the Messages API.");
    }
    // Whole, since thinking blocks must go back as they came. An empty turn would be refused.
    if (!content.isEmpty()) {
      messages.add(Map.of("role", "assistant", "content", content));
    }
    return new Turn(
        content
            .valueStream()
            .filter(block -> block.path("type").asString("").equals("tool_use"))
            .map(block ->
                new Call(
                    block.path("id").asString(""),
                    block.path("name").asString(""),
                    block.path("input").toString()))
            .toList(),
        Stream.of(
                "input_tokens",
                "output_tokens",
                "cache_creation_input_tokens",
                "cache_read_input_tokens")
            .mapToLong(key -> response.path("usage").path(key).asLong(0))
            .sum(),
        response.path("stop_reason").asString("").equals("refusal"));
  }
}
