package dev.postern.gateway.api;

import com.google.common.base.Ascii;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.postern.proto.OptionsProto;
import dev.postern.proto.api.Problem;
import dev.postern.proto.api.WebhookEvent;
import dev.postern.support.Version;
import dev.postern.support.document.Json;
import dev.postern.support.document.Labels;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Describes routes in OpenAPI 3.1, with schemas made from the messages' descriptors. */
final class OpenApi {
  private static final Pattern PARAMETER = Pattern.compile("\\{(\\w+)}");
  private static final Map<String, Object> TEXT = Map.of("type", "string");

  private final Map<String, Object> schemas = new TreeMap<>();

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
                api.schemas,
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
              Map.of("schema", route.answer().map(this::reference).orElse(TEXT))));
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
                Stream.concat(
                        PARAMETER
                            .matcher(route.path())
                            .results()
                            .map(found ->
                                Map.of(
                                    "name",
                                    found.group(1),
                                    "in",
                                    "path",
                                    "required",
                                    true,
                                    "schema",
                                    TEXT)),
                        route.query().stream()
                            .map(name ->
                                Map.of(
                                    "name",
                                    name,
                                    "in",
                                    "query",
                                    "schema",
                                    Map.of("type", name.endsWith("Size") ? "integer" : "string"))))
                    .toList()));
    route.body().ifPresent(type -> operation.put("requestBody", json(type)));
    if (route.path().contains("{ticket}")) {
      operation.put("security", List.of());
    }
    return operation;
  }

  private Map<String, Object> json(Descriptor type) {
    return Map.of("content", Map.of("application/json", Map.of("schema", reference(type))));
  }

  private Map<String, Object> reference(Descriptor type) {
    if (schemas.putIfAbsent(type.getName(), Map.of()) == null) {
      Map<String, Object> object = Map.of("type", "object", "properties", properties(type));
      schemas.put(
          type.getName(),
          type.getFields().stream()
                  .anyMatch(field -> field.getOptions().getExtension(OptionsProto.shorthand))
              ? Map.of("oneOf", List.of(object, TEXT))
              : object);
    }
    return Map.of("$ref", "#/components/schemas/" + type.getName());
  }

  private Map<String, Object> properties(Descriptor type) {
    Map<String, Object> properties = new TreeMap<>();
    for (FieldDescriptor field : type.getFields()) {
      if (field.getOptions().getExtension(OptionsProto.inline)) {
        properties.putAll(properties(field.getMessageType()));
      } else {
        properties.put(
            field.getJsonName(),
            field.isMapField()
                ? Map.of(
                    "type",
                    "object",
                    "additionalProperties",
                    value(field.getMessageType().findFieldByNumber(2)))
                : field.isRepeated()
                    ? Map.of("type", "array", "items", value(field))
                    : value(field));
      }
    }
    return properties;
  }

  private Map<String, Object> value(FieldDescriptor field) {
    return switch (field.getJavaType()) {
      case INT, LONG -> Map.of("type", "integer");
      case FLOAT, DOUBLE -> Map.of("type", "number");
      case BOOLEAN -> Map.of("type", "boolean");
      case STRING, BYTE_STRING -> TEXT;
      // Not an enum, which would make a generated client refuse a later release's values.
      case ENUM ->
          Map.of(
              "type",
              "string",
              "examples",
              field.getEnumType().getValues().stream().skip(1).map(Labels::of).toList());
      case MESSAGE ->
          switch (field.getMessageType().getFullName()) {
            case "google.protobuf.Timestamp" -> Map.of("type", "string", "format", "date-time");
            case "google.protobuf.Duration" ->
                Map.of("type", "string", "examples", List.of("90s", "1h30m"));
            default -> reference(field.getMessageType());
          };
    };
  }
}
