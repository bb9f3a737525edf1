package dev.postern.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.client.RestClient;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Json;
import dev.postern.proto.Check;
import dev.postern.proto.console.AskRequest;
import dev.postern.proto.console.ChangeRequest;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.DoctorRequest;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.ItemList;
import dev.postern.proto.console.LogText;
import dev.postern.proto.console.RunnerStatus;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.util.Optional;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;

/** Calls one runner's console with one person's token. */
public final class ConsoleClient implements Closeable {
  static final String NAME = "the runner's console";

  private final RestClient rest;
  private final Closeable transport;

  /** {@code transport} is what carries the calls, such as a port-forward. */
  public ConsoleClient(String url, String token, Optional<SSLContext> trust, Closeable transport) {
    rest = new RestClient(NAME, url, () -> token, Servers.transport(trust, "--console-ca"));
    this.transport = transport;
  }

  public ItemList request(AskRequest request) throws IOException {
    return rest.post("/v1/requests", Json.compact(request), ItemList.newBuilder()).build();
  }

  /** The queue; or all that is held, of one job or of every job. */
  public ItemList held(Optional<String> job, boolean all) throws IOException {
    return rest.get(
            "/v1/approvals?all=" + all + "&job=" + URLEncoder.encode(job.orElse(""), UTF_8),
            ItemList.newBuilder())
        .build();
  }

  public Item item(String id) throws IOException {
    return rest.get(path(id), Item.newBuilder()).build();
  }

  public void download(Item item, OutputStream out) throws IOException {
    rest.download(path(item.getId()) + "/content", item.getName(), item.getSha256(), out);
  }

  public ItemList decide(DecideRequest request) throws IOException {
    return rest.post("/v1/decisions", Json.compact(request), ItemList.newBuilder()).build();
  }

  /** {@code change} is freeze, thaw, drain, resume or decommission. */
  public void change(String change, String reason) throws IOException {
    rest.call(
            "POST",
            "/v1/" + change,
            Json.compact(ChangeRequest.newBuilder().setReason(reason).build()))
        .close();
  }

  public RunnerStatus status() throws IOException {
    return rest.get("/v1/status", RunnerStatus.newBuilder()).build();
  }

  public void doctor(DoctorRequest request, Consumer<Check> report) throws IOException {
    try (var lines = rest.lines("POST", "/v1/doctor", Json.compact(request))) {
      for (String line = lines.readLine(); !"{}".equals(line); line = lines.readLine()) {
        if (line == null) {
          throw new IOException("the checks did not finish; see the controller's log");
        }
        if (!line.isEmpty()) {
          report.accept(rest.parse(line, Check.newBuilder()).build());
        }
      }
    }
  }

  /** Copies one of a job's logs, and says whether the job has it. */
  public boolean log(String job, String name, boolean follow, OutputStream out) throws IOException {
    String path =
        "/v1/jobs/"
            + URLEncoder.encode(job, UTF_8)
            + "/logs/"
            + URLEncoder.encode(name, UTF_8)
            + "?follow="
            + follow;
    try (var lines = rest.lines("GET", path, "")) {
      for (String line = nextOfLog(lines); ; line = nextOfLog(lines)) {
        LogText.Builder part = rest.parse(line, LogText.newBuilder());
        part.getData().writeTo(out);
        if (part.getEnded()) {
          return !part.getMissing();
        }
      }
    }
  }

  private static String nextOfLog(BufferedReader lines) throws IOException {
    try {
      return Optional.ofNullable(lines.readLine()).orElseThrow(EOFException::new);
    } catch (IOException _) {
      throw new IOException("the runner's console went away before the log's end");
    }
  }

  public void forEachLine(Consumer<String> reader) throws IOException {
    try (var lines = rest.lines("GET", "/v1/ledger", "")) {
      lines.lines().forEach(reader);
    }
  }

  public String checkpoint() throws IOException {
    try (InputStream answer = rest.call("GET", "/v1/checkpoint", "")) {
      return new String(answer.readAllBytes(), UTF_8);
    }
  }

  private static String path(String id) {
    if (!id.matches("[\\w-]+")) {
      throw new InvalidInputException(
          "\"" + id + "\" is not an item's id; see: postern approvals list");
    }
    return "/v1/approvals/" + id;
  }

  @Override
  public void close() throws IOException {
    transport.close();
  }
}
