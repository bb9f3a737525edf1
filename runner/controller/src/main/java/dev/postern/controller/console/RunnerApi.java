package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import dev.postern.controller.identity.Permission;
import dev.postern.proto.console.ChangeRequest;
import dev.postern.proto.console.DoctorRequest;
import dev.postern.support.document.Json;
import dev.postern.support.http.Rest;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The routes by which operators look at a runner and change how it stands. */
final class RunnerApi {
  /** The command gives up on a minute of silence, and a pod may take longer to start. */
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(15);

  private final ConsoleBackend desk;
  private final Access access;

  RunnerApi(ConsoleBackend desk, Access access) {
    this.desk = desk;
    this.access = access;
  }

  void addTo(RoutesConfig routes) {
    routes.get(
        "/v1/status",
        context -> {
          access.require(context, Permission.STATUS);
          Rest.json(context, desk.drain().status());
        });
    routes.post(
        "/v1/freeze",
        context ->
            desk.freeze()
                .freeze(access.require(context, Permission.FREEZE).name(), reason(context)));
    routes.post(
        "/v1/thaw",
        context ->
            desk.freeze().thaw(access.require(context, Permission.THAW).name(), reason(context)));
    routes.post(
        "/v1/drain",
        context -> {
          access.require(context, Permission.DRAIN);
          desk.drain().drain();
        });
    routes.post(
        "/v1/resume",
        context -> {
          access.require(context, Permission.DRAIN);
          desk.drain().resume();
        });
    routes.post(
        "/v1/decommission",
        context ->
            desk.drain()
                .decommission(
                    access.require(context, Permission.DECOMMISSION).name(), reason(context)));
    routes.post("/v1/doctor", this::doctor);
  }

  /**
   * Answers with a line of JSON for each check, and a last line of "{}" to show that none is
   * missing.
   */
  private void doctor(Context context) throws IOException, InterruptedException {
    access.require(context, Permission.DIAGNOSE);
    DoctorRequest request = Rest.body(context, DoctorRequest.newBuilder()).build();
    Supplier<PrintWriter> out =
        Suppliers.memoize(() -> {
          try {
            return new PrintWriter(
                context.contentType("application/jsonl").res().getOutputStream(), true, UTF_8);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    try (var timer = Executors.newSingleThreadScheduledExecutor(Thread.ofVirtual().factory())) {
      var _ =
          timer.scheduleAtFixedRate(
              () -> out.get().println(),
              KEEP_ALIVE.toSeconds(),
              KEEP_ALIVE.toSeconds(),
              TimeUnit.SECONDS);
      desk.doctor().run(request, check -> out.get().println(Json.compact(check)));
      out.get().println("{}");
    }
  }

  private static String reason(Context context) throws IOException {
    return Ascii.truncate(Rest.body(context, ChangeRequest.newBuilder()).getReason(), 1000, "…");
  }
}
