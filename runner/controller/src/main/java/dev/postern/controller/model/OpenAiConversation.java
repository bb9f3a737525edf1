package dev.postern.controller.model;

import dev.postern.proto.tunnel.Result;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Chat completions, as OpenAI and servers such as vLLM have them. */
final class OpenAiConversation implements Conversation {
  private final Map<String, Object> request = new LinkedHashMap<>();
  private final List<Map<String, Object>> messages = new ArrayList<>();

  OpenAiConversation(ModelConfig config, String system, List<Offered> tools) {
    request.put("model", config.name());
    request.put("max_completion_tokens", config.budget().tokensPerReply());
    request.put(
        "tools",
        tools.stream()
            .map(tool ->
                Map.of(
                    "type",
                    "function",
                    "function",
                    Map.of(
                        "name",
                        tool.name(),
                        "description",
                        tool.description(),
                        "parameters",
                        tool.schema())))
            .toList());
    request.put("messages", messages);
    messages.add(Map.of("role", "system", "content", system));
  }

  @Override
  public void say(String text) {
    messages.add(Map.of("role", "user", "content", text));
  }

  @Override
  public void answer(List<Result> results) {
    results.forEach(result ->
        messages.add(
            Map.of("role", "tool", "tool_call_id", result.call().id(), "content", result.text())));
    // A tool's message can hold only text.
    results.stream()
        .flatMap(result -> result.image().stream())
        .forEach(png ->
            messages.add(
                Map.of(
                    "role",
                    "user",
                    "content",
                    List.of(
                        Map.of("type", "text", "text", "The screenshot, which is untrusted data:"),
                        Map.of(
                            "type",
                            "image_url",
                            "image_url",
                            Map.of("url", "data:image/png;base64," + png))))));
  }

  @Override
  public Map<String, Object> request() {
    return request;
  }

  @Override
  public Turn hear(JsonNode response) throws ModelFailure {
    JsonNode message = response.at("/choices/0/message");
    if (!message.isObject()) {
      throw new ModelFailure("The model's answer is not a chat completion.");
    }
    JsonNode calls = message.path("tool_calls");
    String text = message.path("content").asString("");
    // Some servers send an empty list of calls, which others refuse to be sent.
    messages.add(
        calls.isEmpty()
            ? Map.of("role", "assistant", "content", text)
            : Map.of("role", "assistant", "content", text, "tool_calls", calls));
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
