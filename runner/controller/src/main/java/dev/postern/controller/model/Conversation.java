package dev.postern.controller.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** One exchange with a model, in the shape that its API wants. */
sealed interface Conversation permits AnthropicConversation, OpenAiConversation {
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

  static Conversation with(ModelConfig config, String system, List<ToolDefinition> tools) {
    return config.api() == ModelConfig.Api.OPENAI
        ? new OpenAiConversation(config, system, tools)
        : new AnthropicConversation(config, system, tools);
  }

  void addUserMessage(String text);

  /** Takes one result for each call of the last turn. */
  void addResults(List<Result> results);

  /** The body of the next request, with every message so far. */
  JsonNode request();

  /** Parses the model's turn and adds it to the messages. */
  Turn addResponse(JsonNode response) throws ModelFailure;
}
