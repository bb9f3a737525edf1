package dev.postern.gateway.api;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Ints;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Message;
import dev.postern.support.InvalidInputException;
import dev.postern.support.http.Rest;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * One REST route, with what /openapi.json says of it, so that the two cannot differ.
 *
 * @param mediaType of a successful answer; empty if it has no body
 * @param query the names of its query parameters
 */
public record Route(
    HandlerType method,
    String path,
    String id,
    String summary,
    int status,
    Optional<Descriptor> body,
    String mediaType,
    Optional<Descriptor> answer,
    List<String> query,
    Handler handler) {
  /** Handles a request whose answer is a message. */
  interface Answer {
    Message to(Context context) throws IOException, InterruptedException;
  }

  static Route json(
      HandlerType method, String path, String id, String summary, Descriptor type, Answer answer) {
    return new Route(
        method,
        path,
        id,
        summary,
        200,
        Optional.empty(),
        "application/json",
        Optional.of(type),
        List.of(),
        context -> Rest.json(context, answer.to(context)));
  }

  static Route raw(String path, String id, String summary, String mediaType, Handler handler) {
    return new Route(
        HandlerType.GET,
        path,
        id,
        summary,
        200,
        Optional.empty(),
        mediaType,
        Optional.empty(),
        List.of(),
        handler);
  }

  static Route delete(String path, String id, String summary, Handler handler) {
    return new Route(
        HandlerType.DELETE,
        path,
        id,
        summary,
        204,
        Optional.empty(),
        "",
        Optional.empty(),
        List.of(),
        handler);
  }

  Route taking(Descriptor type, int success) {
    return new Route(
        method, path, id, summary, success, Optional.of(type), mediaType, answer, query, handler);
  }

  Route paged() {
    return asking("pageSize", "pageToken");
  }

  Route asking(String... names) {
    return new Route(
        method, path, id, summary, status, body, mediaType, answer, List.of(names), handler);
  }

  Route after(Handler first) {
    return new Route(
        method,
        path,
        id,
        summary,
        status,
        body,
        mediaType,
        answer,
        query,
        context -> {
          first.handle(context);
          handler.handle(context);
        });
  }

  /** 0 when it is not given. */
  static int pageSize(Context context) {
    return Optional.ofNullable(
            Ints.tryParse(requireNonNullElse(context.queryParam("pageSize"), "0")))
        .orElseThrow(() -> new InvalidInputException("pageSize must be a whole number"));
  }

  static String pageToken(Context context) {
    return Rest.query(context, "pageToken");
  }
}
