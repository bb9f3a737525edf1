package dev.postern.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.Message;
import dev.postern.proto.Artifact;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.proto.api.ListJobsResponse;
import dev.postern.proto.api.Problem;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.support.Causes;
import dev.postern.support.InvalidInputException;
import dev.postern.support.document.Document;
import dev.postern.support.document.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;

/** Calls one gateway with one token. */
public final class GatewayClient {
  private static final Duration CONNECT = Duration.ofSeconds(10);

  /** A watch gets a keep-alive every 15 seconds. */
  private static final Duration READ = Duration.ofSeconds(60);

  private static final Duration OUTAGE = Duration.ofMinutes(3);
  private static final int MAX_ANSWER_BYTES = 32 << 20;

  /** The gateway answered, and asking again would get the same answer. */
  private static final class Refused extends IOException {
    private static final long serialVersionUID = 1;

    Refused(String message) {
      super(message);
    }
  }

  private final String url;
  private final String token;
  private final Optional<SSLContext> trust;

  public GatewayClient(String url, String token, Optional<SSLContext> trust) {
    this.url = url.replaceFirst("/+$", "");
    this.token = token;
    this.trust = trust;
  }

  public Job submit(SubmitJobRequest request) throws IOException {
    return read(call("POST", "/v1/jobs", Json.compact(request)), Job.newBuilder()).build();
  }

  public Job get(String id) throws IOException {
    return read(call("GET", path(id), ""), Job.newBuilder()).build();
  }

  public ListJobsResponse list(int size, String pageToken) throws IOException {
    return read(
            call(
                "GET",
                "/v1/jobs?pageSize=" + size + "&pageToken=" + URLEncoder.encode(pageToken, UTF_8),
                ""),
            ListJobsResponse.newBuilder())
        .build();
  }

  @CanIgnoreReturnValue
  public Job cancel(String id) throws IOException {
    return read(call("POST", path(id) + "/cancel", ""), Job.newBuilder()).build();
  }

  /** Follows a job to its end, through a restart of the gateway if need be. */
  public Job watch(String id, Consumer<Job> onChange, Consumer<String> onOutage)
      throws IOException, InterruptedException {
    Optional<Long> outageSince = Optional.empty();
    while (true) {
      try (BufferedReader events =
          new BufferedReader(new InputStreamReader(call("GET", path(id) + "/watch", ""), UTF_8))) {
        for (String line = events.readLine(); line != null; line = events.readLine()) {
          // Only the blank line after an event shows that it was not cut short.
          if (line.startsWith("data: ") && "".equals(events.readLine())) {
            outageSince = Optional.empty();
            Job job = parse(line.substring("data: ".length()), Job.newBuilder()).build();
            onChange.accept(job);
            if (job.getState() == JobState.JOB_STATE_FINISHED) {
              return job;
            }
          }
        }
        throw new IOException("the gateway ended the watch early");
      } catch (Refused e) {
        throw e;
      } catch (IOException e) {
        if (outageSince.isEmpty()) {
          outageSince = Optional.of(System.nanoTime());
          onOutage.accept(Causes.of(e));
        } else if (System.nanoTime() - outageSince.get() > OUTAGE.toNanos()) {
          throw new IOException(
              "lost the gateway while job " + id + " was running: " + Causes.of(e));
        }
        Thread.sleep(Duration.ofSeconds(1));
      }
    }
  }

  /**
   * Copies a released artifact, and throws if the bytes are not the ones that the runner released.
   */
  public void download(String jobId, Artifact artifact, OutputStream out) throws IOException {
    var hashing = new HashingOutputStream(Hashing.sha256(), out);
    try (InputStream in =
        call("GET", path(jobId) + "/artifacts/" + URLEncoder.encode(artifact.getId(), UTF_8), "")) {
      in.transferTo(hashing);
    }
    if (!hashing.hash().toString().equals(artifact.getSha256())) {
      throw new IOException(artifact.getName() + " did not arrive whole");
    }
  }

  private static String path(String id) {
    if (!id.matches("[\\w-]+")) {
      throw new InvalidInputException("\"" + id + "\" is not a job's id; see: postern jobs list");
    }
    return "/v1/jobs/" + id;
  }

  private InputStream call(String method, String path, String body) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection) URI.create(url + path).toURL().openConnection();
    if (connection instanceof HttpsURLConnection secure) {
      trust.ifPresent(context -> secure.setSSLSocketFactory(context.getSocketFactory()));
    }
    connection.setConnectTimeout((int) CONNECT.toMillis());
    connection.setReadTimeout((int) READ.toMillis());
    connection.setInstanceFollowRedirects(false);
    connection.setRequestMethod(method);
    connection.setRequestProperty("Authorization", "Bearer " + token);
    int status;
    try {
      if (method.equals("POST")) {
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setDoOutput(true);
        connection.getOutputStream().write(body.getBytes(UTF_8));
      }
      status = connection.getResponseCode();
    } catch (UnknownHostException _) {
      throw new IOException("cannot reach the gateway at " + url + ": unknown host");
    } catch (IOException e) {
      throw new IOException(
          "cannot reach the gateway at "
              + url
              + ": "
              + Causes.of(e)
              + (e instanceof SSLHandshakeException ? "; give its CA with --gateway-ca" : ""));
    }
    if (status / 100 == 2) {
      return connection.getInputStream();
    }
    boolean explained =
        String.valueOf(connection.getContentType()).startsWith("application/json")
            && connection.getErrorStream() != null;
    String message =
        "the gateway answered "
            + status
            + (explained
                ? ": " + read(connection.getErrorStream(), Problem.newBuilder()).getMessage()
                : "");
    throw status >= 500 || status == 429 ? new IOException(message) : new Refused(message);
  }

  private <B extends Message.Builder> B read(InputStream answer, B builder) throws IOException {
    try (answer) {
      return parse(new String(answer.readNBytes(MAX_ANSWER_BYTES), UTF_8), builder);
    }
  }

  private <B extends Message.Builder> B parse(String json, B builder) throws Refused {
    try {
      return Document.json("its answer", json).readKnownInto(builder);
    } catch (InvalidInputException e) {
      throw new Refused(url + " does not answer as a Postern gateway does: " + e.getMessage());
    }
  }
}
