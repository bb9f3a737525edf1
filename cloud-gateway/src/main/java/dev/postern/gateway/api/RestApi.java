package dev.postern.gateway.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Ints;
import dev.postern.gateway.access.ApiTokens;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.jobs.Jobs;
import dev.postern.proto.Artifact;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.ListJobsRequest;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.support.InvalidInputException;
import dev.postern.support.document.Json;
import dev.postern.support.http.Rest;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The routes under /v1. Bodies are the proto messages, written as postern.yaml and result.json are.
 */
public final class RestApi {
  private static final Logger LOG = LoggerFactory.getLogger(RestApi.class);

  private final Jobs jobs;
  private final ApiTokens tokens;

  public RestApi(Jobs jobs, ApiTokens tokens) {
    this.jobs = jobs;
    this.tokens = tokens;
  }

  public void addTo(RoutesConfig routes) {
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
        context -> Rest.json(context, jobs.get(caller(context), context.pathParam("id"))));
    routes.get("/v1/jobs/{id}/watch", this::watch);
    routes.post(
        "/v1/jobs/{id}/cancel",
        context -> Rest.json(context, jobs.cancel(caller(context), context.pathParam("id"))));
    routes.get("/v1/jobs/{id}/artifacts/{artifact}", this::download);

    Rest.onError(routes, Rest::problem);
  }

  private void submit(Context context) throws IOException {
    Caller caller = caller(context);
    SubmitJobRequest request = Rest.body(context, SubmitJobRequest.newBuilder()).build();
    Job job = jobs.submit(caller, request);
    Rest.json(context.status(201).header("Location", "/v1/jobs/" + job.getId()), job);
  }

  private void list(Context context) {
    Caller caller = caller(context);
    Integer size = Ints.tryParse(requireNonNullElse(context.queryParam("pageSize"), "0"));
    if (size == null) {
      throw new InvalidInputException("pageSize must be a whole number");
    }
    Rest.json(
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
    Artifact artifact = download.artifact();
    Rest.attachment(
        context,
        artifact.getName(),
        artifact.getKind(),
        Files.size(download.file()),
        Files.newInputStream(download.file()));
  }

  private Caller caller(Context context) {
    return tokens.authenticate(context.header("Authorization"));
  }
}
