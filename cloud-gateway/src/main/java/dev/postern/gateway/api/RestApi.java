package dev.postern.gateway.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CaseFormat;
import com.google.common.primitives.Ints;
import com.google.protobuf.Message;
import dev.postern.gateway.access.ApiTokens;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.jobs.Jobs;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.ListJobsRequest;
import dev.postern.proto.api.Problem;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.support.InvalidInputException;
import dev.postern.support.document.Document;
import dev.postern.support.document.Json;
import dev.postern.support.job.Artifacts;
import dev.postern.support.storage.TextFiles;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.file.Files;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The routes under /v1. Bodies are the proto messages, written as postern.yaml and result.json are.
 */
public final class RestApi {
  private static final Logger LOG = LoggerFactory.getLogger(RestApi.class);
  private static final int MAX_BODY_BYTES = 4 << 20;

  private final Jobs jobs;
  private final ApiTokens tokens;

  public RestApi(Jobs jobs, ApiTokens tokens) {
    this.jobs = jobs;
    this.tokens = tokens;
  }

  void addTo(RoutesConfig routes) {
    routes.before(context ->
        context
            .header("X-Content-Type-Options", "nosniff")
            .header("Content-Security-Policy", "sandbox; default-src 'none'")
            .header("Cache-Control", "no-store"));
    routes.get("/healthz", context -> context.result("ok\n"));
    routes.post("/v1/jobs", this::submit);
    routes.get("/v1/jobs", this::list);
    routes.get(
        "/v1/jobs/{id}",
        context -> json(context, jobs.get(caller(context), context.pathParam("id"))));
    routes.get("/v1/jobs/{id}/watch", this::watch);
    routes.post(
        "/v1/jobs/{id}/cancel",
        context -> json(context, jobs.cancel(caller(context), context.pathParam("id"))));
    routes.get("/v1/jobs/{id}/artifacts/{artifact}", this::download);

    routes.exception(StatusRuntimeException.class, (e, context) -> problem(context, e.getStatus()));
    routes.exception(
        InvalidInputException.class,
        (e, context) -> problem(context, Status.INVALID_ARGUMENT.withDescription(e.getMessage())));
    routes.exception(
        HttpResponseException.class,
        (e, context) -> {
          problem(
              context,
              (e.getStatus() == 404 ? Status.NOT_FOUND : Status.INVALID_ARGUMENT)
                  .withDescription(e.getMessage()));
          context.status(e.getStatus());
        });
    routes.exception(
        Exception.class,
        (e, context) -> {
          LOG.warn("A request failed", e);
          problem(context, Status.INTERNAL.withDescription("the gateway failed; see its log"));
        });
  }

  private void submit(Context context) throws IOException {
    Caller caller = caller(context);
    byte[] body = context.bodyInputStream().readNBytes(MAX_BODY_BYTES + 1);
    if (body.length > MAX_BODY_BYTES) {
      throw new HttpResponseException(413, "the body is larger than the limit of 4 MiB");
    }
    Document document =
        Document.json("the body", TextFiles.decode("the body", body, MAX_BODY_BYTES));
    SubmitJobRequest request = document.readInto(SubmitJobRequest.newBuilder()).build();
    Job job = jobs.submit(caller, request);
    json(context.status(201).header("Location", "/v1/jobs/" + job.getId()), job);
  }

  private void list(Context context) {
    Caller caller = caller(context);
    Integer size = Ints.tryParse(requireNonNullElse(context.queryParam("pageSize"), "0"));
    if (size == null) {
      throw new InvalidInputException("pageSize must be a whole number");
    }
    json(
        context,
        jobs.list(
            caller,
            ListJobsRequest.newBuilder()
                .setPageSize(size)
                .setPageToken(requireNonNullElse(context.queryParam("pageToken"), ""))
                .build()));
  }

  /** Server-sent events, each a whole job. */
  private void watch(Context context) throws InterruptedException {
    try {
      jobs.watch(
          caller(context),
          context.pathParam("id"),
          job -> {
            context.contentType("text/event-stream").header("X-Accel-Buffering", "no");
            OutputStream out = context.res().getOutputStream();
            out.write(("data: " + Json.compact(job) + "\n\n").getBytes(UTF_8));
            out.flush();
          });
    } catch (IOException e) {
      LOG.debug("A watcher went away", e);
    }
  }

  private void download(Context context) throws IOException {
    Jobs.Download download =
        jobs.artifact(caller(context), context.pathParam("id"), context.pathParam("artifact"));
    context
        .contentType(Artifacts.mediaType(download.artifact().getKind()))
        .header(
            "Content-Disposition",
            "attachment; filename*=UTF-8''"
                + URLEncoder.encode(download.artifact().getName(), UTF_8))
        .header("Content-Length", Long.toString(Files.size(download.file())))
        .result(Files.newInputStream(download.file()));
  }

  private Caller caller(Context context) {
    return tokens.authenticate(context.header("Authorization"));
  }

  private static void json(Context context, Message message) {
    context.contentType("application/json").result(Json.pretty(message).getBytes(UTF_8));
  }

  private static void problem(Context context, Status status) {
    int code =
        switch (status.getCode()) {
          case INVALID_ARGUMENT -> 400;
          case UNAUTHENTICATED -> 401;
          case NOT_FOUND -> 404;
          case ALREADY_EXISTS, FAILED_PRECONDITION -> 409;
          case RESOURCE_EXHAUSTED -> 429;
          default -> 500;
        };
    if (code == 401) {
      context.header("WWW-Authenticate", "Bearer");
    }
    json(
        context.status(code),
        Problem.newBuilder()
            .setCode(
                CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_HYPHEN, status.getCode().name()))
            .setMessage(requireNonNullElse(status.getDescription(), ""))
            .build());
  }
}
