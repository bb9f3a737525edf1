package dev.postern.support.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CaseFormat;
import com.google.protobuf.Message;
import dev.postern.document.Document;
import dev.postern.document.Json;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.api.Problem;
import dev.postern.support.Statuses;
import dev.postern.support.job.Artifacts;
import dev.postern.support.storage.TextFiles;
import io.grpc.Status;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.util.function.BiConsumer;

/** Messages as JSON bodies, and gRPC statuses as HTTP errors. */
public final class Rest {

  private static final int MAX_BODY_BYTES = 4 << 20;

  private Rest() {}

  public static <B extends Message.Builder> B body(Context context, B builder) throws IOException {

    return Document.json("the body", TextFiles.decode("the body", bytes(context), MAX_BODY_BYTES))
        .readInto(builder);
  }

  public static byte[] bytes(Context context) throws IOException {
    byte[] body = context.bodyInputStream().readNBytes(MAX_BODY_BYTES + 1);
    if (body.length > MAX_BODY_BYTES) {
      throw new HttpResponseException(413, "the body is larger than the limit of 4 MiB");
    }
    return body;
  }

  /** Empty when it is not given. */
  public static String query(Context context, String name) {
    return requireNonNullElse(context.queryParam(name), "");
  }

  public static void json(Context context, Message message) {
    context.contentType("application/json").result(Json.pretty(message).getBytes(UTF_8));
  }

  /** Answers with a file to save, which a browser never runs. */
  public static void attachment(
      Context context, String name, ArtifactKind kind, long size, InputStream content) {
    context
        .contentType(Artifacts.mediaType(kind))
        .header("Content-Disposition", disposition(name))
        .header("Content-Length", Long.toString(size))
        .result(content);
  }

  public static String disposition(String name) {
    return "attachment; filename*=UTF-8''" + URLEncoder.encode(name, UTF_8);
  }

  /** Sets the status of every failed request, and has {@code explain} write the body. */
  public static void onError(RoutesConfig routes, BiConsumer<Context, Status> explain) {

    routes.exception(
        HttpResponseException.class,
        (e, context) ->
            explain.accept(
                context.status(e.getStatus()),
                (e.getStatus() == 404 ? Status.NOT_FOUND : Status.INVALID_ARGUMENT)
                    .withDescription(e.getMessage())));
    routes.exception(
        Exception.class,
        (e, context) -> {
          Status status = Statuses.of(e);
          explain.accept(context.status(httpStatus(status)), status);
        });
  }

  public static void problem(Context context, Status status) {
    if (status.getCode() == Status.Code.UNAUTHENTICATED) {
      context.header("WWW-Authenticate", "Bearer");
    }
    if (status.getCode() == Status.Code.RESOURCE_EXHAUSTED
        || status.getCode() == Status.Code.UNAVAILABLE) {
      context.header("Retry-After", "1");
    }
    json(
        context,
        Problem.newBuilder()
            .setCode(
                CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_HYPHEN, status.getCode().name()))
            .setMessage(requireNonNullElse(status.getDescription(), ""))
            .build());
  }

  public static int httpStatus(Status status) {
    return switch (status.getCode()) {
      case INVALID_ARGUMENT -> 400;
      case UNAUTHENTICATED -> 401;
      case PERMISSION_DENIED -> 403;
      case NOT_FOUND -> 404;
      case ALREADY_EXISTS, FAILED_PRECONDITION -> 409;
      case RESOURCE_EXHAUSTED -> 429;
      case UNAVAILABLE -> 503;
      default -> 500;
    };
  }
}
