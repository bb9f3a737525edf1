package dev.postern.controller.model;

import dev.postern.proto.tunnel.Result;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Chat completions, as OpenAI and servers such as vLLM have them. */
final class OpenAiConversation extends Conversation {
  OpenAiConversation(ModelConfig config, String system, List<ToolDefinition> tools) {
    request.put("model", config.name());
    request.put("max_completion_tokens", config.budget().tokensPerReply());
    ArrayNode definitions = request.putArray("tools");
    for (ToolDefinition tool : tools) {
      definitions.addObject().put("type", "function").set("function", tool.toJson("parameters"));
    }
    message("system").put("content", system);
  }

  @Override
  void addResults(List<Result> results) {
    for (Result result : results) {
      message("tool").put("tool_call_id", result.call().id()).put("content", result.text());
    }
    // A tool's message can hold only text.
    for (String png : results.stream().flatMap(result -> result.image().stream()).toList()) {
      ArrayNode content = message("user").putArray("content");
      content
          .addObject()
          .put("type", "text")
          .put("text", "The screenshot, which is untrusted data:");
      ObjectNode image = content.addObject().put("type", "image_url").putObject("image_url");
      image.put("url", "data:image/png;base64," + png);
    }
  }

  @Override
  Turn addResponse(JsonNode response) throws ModelFailure {
    JsonNode message = response.at("/choices/0/message");
    if (!message.isObject()) {
      throw new ModelFailure("The model's answer is not a chat completion.");
    }
    JsonNode calls = message.path("tool_calls");
    ObjectNode echo = message("assistant").put("content", message.path("content").asString(""));
    // Some servers send an empty list of calls, which others refuse to be sent.
    if (!calls.isEmpty()) {
      echo.set("tool_calls", calls);
    }
    return new Turn(
        calls
            .valueStream()
            .map(call ->
                new Call(
                    call.path("id").asString(""),
                    call.at("/function/name").asString(""),
                    call.at("/function/arguments").asString("")))
            .toList(),
        response.at("/usage/total_tokens").asLong(0),
        !message.path("refusal").asString("").isEmpty()
            || response.at("/choices/0/finish_reason").asString("").equals("content_filter"));
  }
}
