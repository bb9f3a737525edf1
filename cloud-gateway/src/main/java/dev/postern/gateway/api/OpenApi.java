package dev.postern.gateway.api;

import com.google.common.base.Ascii;
import com.google.protobuf.Descriptors.Descriptor;
import dev.postern.document.Json;
import dev.postern.document.Schemas;
import dev.postern.proto.api.Problem;
import dev.postern.proto.api.WebhookEvent;
import dev.postern.support.Version;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Describes routes in OpenAPI 3.1, with schemas made from the messages' descriptors. */
final class OpenApi {
  private static final Pattern PARAMETER = Pattern.compile("\\{(\\w+)}");

  private final Schemas schemas = Schemas.forOpenApi();

  private OpenApi() {}

  static String describe(List<Route> routes) {
    OpenApi api = new OpenApi();
    Map<String, Map<String, Object>> paths = new TreeMap<>();
    routes.forEach(route ->
        paths
            .computeIfAbsent(route.path(), _ -> new TreeMap<>())
            .put(Ascii.toLowerCase(route.method().name()), api.operation(route)));
    var webhook =
        Map.of(
            "post",
            Map.of(
                "summary",
                "Sent to the tenant's webhookUrl.",
                "requestBody",
                api.json(WebhookEvent.getDescriptor()),
                "responses",
                Map.of("2XX", Map.of("description", "Received."))));
    return Json.compact(
        Map.of(
            "openapi",
            "3.1.0",
            "info",
            Map.of("title", "Postern gateway", "version", Version.RELEASE),
            "paths",
            paths,
            "webhooks",
            Map.of("event", webhook),
            "security",
            List.of(Map.of("token", List.of())),
            "components",
            Map.of(
                "schemas",
                api.schemas.definitions(),
                "securitySchemes",
                Map.of("token", Map.of("type", "http", "scheme", "bearer")))));
  }

  private Map<String, Object> operation(Route route) {
    Map<String, Object> success = new TreeMap<>(Map.of("description", "Success."));
    if (!route.mediaType().isEmpty()) {
      success.put(
          "content",
          Map.of(
              route.mediaType(),
              Map.of("schema", route.answer().map(schemas::reference).orElse(Schemas.TEXT))));
    }
    Map<String, Object> problem = new TreeMap<>(json(Problem.getDescriptor()));
    problem.put("description", "The call failed.");
    Map<String, Object> operation =
        new TreeMap<>(
            Map.of(
                "operationId",
                route.id(),
                "summary",
                route.summary(),
                "responses",
                Map.of("" + route.status(), success, "default", problem),
                "parameters",
                parameters(route)));
    route.body().ifPresent(type -> operation.put("requestBody", json(type)));
    if (route.id().equals("uploadSnapshot")) {
      operation.put(
          "requestBody",
          Map.of(
              "content",
              Map.of(
                  "application/zip",
                  Map.of(),
                  "application/json",
                  Map.of(
                      "schema", Map.of("type", "object", "additionalProperties", Schemas.TEXT)))));
    }
    if (route.path().contains("{ticket}")) {
      operation.put("security", List.of());
    }
    return operation;
  }

  private static List<?> parameters(Route route) {
    var inPath =
        PARAMETER
            .matcher(route.path())
            .results()
            .map(found -> found.group(1))
            .map(name ->
                Map.of("name", name, "in", "path", "required", true, "schema", Schemas.TEXT));
    var inQuery =
        route.query().stream()
            .map(name -> Map.of("name", name, "in", "query", "schema", typeOf(name)));
    return Stream.concat(inPath, inQuery).toList();
  }

  private static Map<String, Object> typeOf(String parameter) {
    return Map.of("type", parameter.endsWith("Size") ? "integer" : "string");
  }

  private Map<String, Object> json(Descriptor type) {
    return Map.of("content", Map.of("application/json", Map.of("schema", schemas.reference(type))));
  }
}
