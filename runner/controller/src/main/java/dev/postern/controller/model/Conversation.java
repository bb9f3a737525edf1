package dev.postern.controller.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** One exchange with a model, in the shape that its API wants. */
abstract sealed class Conversation permits AnthropicConversation, OpenAiConversation {
  /** A tool as it is described to the model. */
  record ToolDefinition(String name, String description, Map<String, Object> schema) {
    JsonNode toJson(String schemaKey) {
      return ModelClient.JSON.valueToTree(
          Map.of("name", name, "description", description, schemaKey, schema));
    }
  }

  /** {@code input} is JSON, if the model wrote it well. */
  record Call(String id, String tool, String input) {}

  /** {@code text} and {@code image} are Postern's own words, or have passed the gate. */
  record Result(Call call, String text, Optional<String> image, boolean isError) {}

  /** {@code tokens} is 0 if the API did not count them. */
  record Turn(List<Call> calls, long tokens, boolean refused) {}

  /** The body of the next request, with every message so far. */
  final ObjectNode request = ModelClient.JSON.createObjectNode();

  private final ArrayNode messages = request.putArray("messages");

  static Conversation with(ModelConfig config, String system, List<ToolDefinition> tools) {
    return config.api() == ModelConfig.Api.OPENAI
        ? new OpenAiConversation(config, system, tools)
        : new AnthropicConversation(config, system, tools);
  }

  final void addUserMessage(String text) {
    message("user").put("content", text);
  }

  /** Takes one result for each call of the last turn. */
  abstract void addResults(List<Result> results);

  /** Parses the model's turn and adds it to the messages. */
  abstract Turn addResponse(JsonNode response) throws ModelFailure;

  /** Adds a message, for the caller to fill. */
  final ObjectNode message(String role) {
    return messages.addObject().put("role", role);
  }
}
