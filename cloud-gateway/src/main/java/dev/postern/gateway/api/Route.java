package dev.postern.gateway.api;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Ints;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Message;
import dev.postern.document.InvalidInputException;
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

  /** Describes a route, until it is given its handler. */
  static final class Builder {
    private final HandlerType method;
    private final String path;
    private final String id;
    private final String summary;
    private int status = 200;
    private Optional<Descriptor> body = Optional.empty();
    private List<String> query = List.of();

    private Builder(HandlerType method, String path, String id, String summary) {
      this.method = method;
      this.path = path;
      this.id = id;
      this.summary = summary;
    }

    Builder status(int success) {
      status = success;
      return this;
    }

    Builder body(Descriptor type) {
      body = Optional.of(type);
      return this;
    }

    Builder query(String... names) {
      query = List.of(names);
      return this;
    }

    Route json(Descriptor type, Answer answer) {
      return build(
          "application/json", Optional.of(type), context -> Rest.json(context, answer.to(context)));
    }

    Route raw(String mediaType, Handler handler) {
      return build(mediaType, Optional.empty(), handler);
    }

    Route noContent(Handler handler) {
      return status(204).raw("", handler);
    }

    private Route build(String mediaType, Optional<Descriptor> answer, Handler handler) {
      return new Route(method, path, id, summary, status, body, mediaType, answer, query, handler);
    }
  }

  static Builder get(String path, String id, String summary) {
    return new Builder(HandlerType.GET, path, id, summary);
  }

  static Builder post(String path, String id, String summary) {
    return new Builder(HandlerType.POST, path, id, summary);
  }

  static Builder put(String path, String id, String summary) {
    return new Builder(HandlerType.PUT, path, id, summary);
  }

  static Builder delete(String path, String id, String summary) {
    return new Builder(HandlerType.DELETE, path, id, summary);
  }

  /** The same route, which runs {@code guard} before its handler. */
  Route guardedBy(Handler guard) {
    Handler guarded =
        context -> {
          guard.handle(context);
          handler.handle(context);
        };
    return new Route(method, path, id, summary, status, body, mediaType, answer, query, guarded);
  }

  /** 0 when it is not given. */
  static int number(Context context, String name) {
    return Optional.ofNullable(Ints.tryParse(requireNonNullElse(context.queryParam(name), "0")))
        .orElseThrow(() -> new InvalidInputException(name + " must be a whole number"));
  }

  static String pageToken(Context context) {
    return Rest.query(context, "pageToken");
  }
}
