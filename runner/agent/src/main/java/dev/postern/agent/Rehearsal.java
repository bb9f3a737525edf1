package dev.postern.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import com.sun.net.httpserver.HttpServer;
import dev.postern.agent.app.Application;
import dev.postern.agent.app.Running;
import dev.postern.agent.browser.Chromium;
import dev.postern.agent.browser.Inspection;
import dev.postern.agent.browser.SeenSecrets;
import dev.postern.agent.browser.Site;
import dev.postern.agent.cache.Archives;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.network.Network;
import dev.postern.agent.plan.Planner;
import dev.postern.agent.plan.ProjectFiles;
import dev.postern.proto.Phase;
import dev.postern.proto.Settings;
import dev.postern.proto.agent.Finished;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Reviews a page of the agent's own, so that the job finds the JVM, Playwright and Chromium past
 * their slow first time.
 */
final class Rehearsal {
  private static final String PAGE =
      "<html lang=en><title>Rehearsal</title><button onclick=\"this.textContent = 'Done'\">Go</button><script type=module src=/a.js></script>";
  private static final String SETTINGS =
      """
      cache: { skipSetup: true }
      requirements:
        - steps: [goto: /, click: { role: button, name: Go }, expect: { text: Done }, screenshot: done]
      """;
  private static final int ROUNDS = 2;

  private Rehearsal() {}

  static void run(Surroundings surroundings, Network network, Chromium chromium)
      throws JobFailure, IOException, InterruptedException {
    Path stage = Files.createTempDirectory(surroundings.layout().agent(), "rehearsal");
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          boolean script = exchange.getRequestURI().getPath().endsWith(".js");
          exchange
              .getResponseHeaders()
              .add("Content-Type", script ? "text/javascript" : "text/html");
          exchange.sendResponseHeaders(200, 0);
          try (OutputStream out = exchange.getResponseBody()) {
            out.write((script ? "" : PAGE).getBytes(UTF_8));
          }
        });
    server.start();
    try {
      Path project = Files.createDirectories(stage.resolve("project"));
      Files.writeString(
          project.resolve("package.json"),
          "{\"scripts\": {\"dev\": \"vite\"}, \"dependencies\": {\"vite\": \"*\"}}");
      Settings settings =
          Planner.plan(ProjectFile.parse("the rehearsal", SETTINGS), new ProjectFiles(project))
              .settings();
      Archives.rehearse(stage);
      Application.rehearse(surroundings, server.getAddress().getPort());
      for (int round = 0; round < ROUNDS; round++) {
        Journal journal = new Journal(Files.createTempDirectory(stage, "files"));
        var site =
            new Site(
                HostAndPort.fromParts(network.appHost(), server.getAddress().getPort()),
                false,
                Map.of(),
                List.of(),
                new SeenSecrets(),
                List.of());
        new Inspection(
                site,
                settings,
                Map.of(),
                journal,
                journal.begin(Phase.PHASE_REVIEW),
                Running.NOTHING)
            .run(chromium, _ -> {});
        journal.finish(Finished.newBuilder());
      }
    } finally {
      server.stop(0);
      Directories.delete(stage);
    }
  }
}
