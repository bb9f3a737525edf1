package dev.postern.controller.model;

import dev.postern.proto.tunnel.Result;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The Messages API, at Anthropic or through Bedrock's InvokeModel. */
final class AnthropicConversation extends Conversation {
  AnthropicConversation(ModelConfig config, String system, List<ToolDefinition> tools) {
    if (config.api() == ModelConfig.Api.BEDROCK) {
      request.put("anthropic_version", "bedrock-2023-05-31");
    } else {
      request.put("model", config.name());
    }
    request.put("max_tokens", config.budget().tokensPerReply()).put("system", system);
    ArrayNode definitions = request.putArray("tools");
    tools.forEach(tool -> definitions.add(tool.toJson("input_schema")));
  }

  @Override
  void addResults(List<Result> results) {
    ArrayNode blocks = message("user").putArray("content");
    for (Result result : results) {
      ObjectNode block = blocks.addObject().put("type", "tool_result");
      block.put("tool_use_id", result.call().id()).put("is_error", result.isError());
      ArrayNode content = block.putArray("content");
      content.addObject().put("type", "text").put("text", result.text());
      if (result.image().isPresent()) {
        ObjectNode source = content.addObject().put("type", "image").putObject("source");
        source
            .put("type", "base64")
            .put("media_type", "image/png")
            .put("data", result.image().get());
      }
    }
  }

  @Override
  Turn addResponse(JsonNode response) throws ModelFailure {
    JsonNode content = response.path("content");
    if (!content.isArray()) {
      throw new ModelFailure("The model's answer is not one of the Messages API.");
    }
    // The content is kept whole, since thinking blocks must go back as they came. An empty turn
    // would be refused.
    if (!content.isEmpty()) {
      message("assistant").set("content", content);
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
