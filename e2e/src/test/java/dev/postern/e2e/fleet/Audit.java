package dev.postern.e2e.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Shell;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Counts what went wrong in a run, from outside: by the API, the bucket, the webhook and the
 * runners' ledgers.
 */
public final class Audit {
  private final Map<String, Integer> counts = new LinkedHashMap<>();
  private final Fleet fleet;

  public Audit(Fleet fleet) {
    this.fleet = fleet;
  }

  /** Each job's title is the number of lines that its setup.log should have. */
  public Map<String, Integer> check(
      List<String> ids, String otherLedgers, Callable<Integer> podsLeft) throws Exception {
    Stream.of(
            "jobs lost",
            "jobs with two results",
            "gaps or repeats in logs",
            "wrong digests",
            "bytes at the gateway with no ledger entry",
            "sandboxes left",
            "ledgers that do not verify")
        .forEach(name -> counts.put(name, 0));
    Shell.eventually()
        .pollInterval(Duration.ofSeconds(1))
        .ignoreExceptions()
        .until(() -> fleet.get("/v1/jobs?pageSize=1").has("jobs"));
    StringBuilder ledgers = new StringBuilder(otherLedgers + "\n");
    for (int index = 0; index < fleet.runners.size(); index++) {
      Path data = fleet.directory.resolve("runner" + index);
      // A sandbox that a lost attempt left goes once its runner is back and has been told.
      for (int waited = 0;
          waited < 60 && data.resolve("sandboxes").toFile().list().length > 0;
          waited++) {
        Thread.sleep(1000);
      }
      if (data.resolve("sandboxes").toFile().list().length > 0) {
        fleet.runners.get(index).printThreads();
      }
      count("sandboxes left", data.resolve("sandboxes").toFile().list().length, data);
      // With its controller stopped, the ledger is read from the data directory.
      fleet.runners.get(index).kill();
      Shell.Result verified =
          Shell.start(fleet.directory, Map.of(), Postern.BUILT, "audit", "verify", "--data", data)
              .await();
      count("ledgers that do not verify", verified.exitCode() == 0 ? 0 : 1, verified);
      ledgers
          .append(Shell.run(fleet.directory, Postern.BUILT, "audit", "export", "--data", data))
          .append('\n');
    }
    count("sandboxes left", podsLeft.call(), "pods");
    List<JsonNode> entries =
        ledgers
            .toString()
            .lines()
            .filter(line -> !line.isEmpty())
            .map(Shell.JSON::readTree)
            .filter(entry -> entry.has("job"))
            .toList();
    Set<String> released =
        entries.stream()
            .filter(entry -> is(entry, "event", "released"))
            .map(entry ->
                entry.get("job").asString()
                    + "/"
                    + (is(entry, "kind", "result")
                        ? entry.get("attempt").asInt() + entry.get("name").asString()
                        : entry.get("sha256").asString()))
            .collect(Collectors.toSet());
    Map<String, Long> resultsStored =
        entries.stream()
            .filter(entry ->
                is(entry, "event", "receipt")
                    && is(entry, "kind", "result")
                    && !is(entry, "name", "abandoned"))
            .collect(
                Collectors.groupingBy(entry -> entry.get("job").asString(), Collectors.counting()));
    Set<String> objects = Set.copyOf(fleet.objects());
    Set<String> submitted = Set.copyOf(ids);
    objects.forEach(key ->
        count("bytes at the gateway with no ledger entry", released.contains(key) ? 0 : 1, key));
    int retried = 0;
    for (String id : ids) {
      JsonNode job = fleet.get("/v1/jobs/" + id);
      retried += job.get("attempt").asInt() > 1 ? 1 : 0;
      count(
          "jobs lost",
          is(job, "outcome", "passed") && fleet.announced.containsKey(id) ? 0 : 1,
          job);
      count(
          "jobs with two results",
          resultsStored.getOrDefault(id, 0L) > 1
                  || fleet.announced.getOrDefault(id, Set.of()).size() > 1
              ? 1
              : 0,
          job);
      if (is(job, "outcome", "passed")) {
        count(
            "bytes at the gateway with no ledger entry",
            released.contains(id + "/" + job.get("attempt").asInt() + "passed") ? 0 : 1,
            job);
        artifacts(job, objects);
      }
    }
    count(
        "jobs with two results",
        fleet.announced.keySet().stream().filter(id -> !submitted.contains(id)).toList().size(),
        "jobs that one submission made twice");
    System.out.printf(
        "%d jobs, of which %d needed another attempt; %d objects; %d ledger entries%n",
        ids.size(), retried, objects.size(), entries.size());
    counts.forEach((name, count) -> System.out.printf("%6d  %s%n", count, name));
    return counts;
  }

  private void artifacts(JsonNode job, Set<String> objects) throws Exception {
    String id = job.get("id").asString();
    List<String> logs = new ArrayList<>();
    for (JsonNode artifact : job.get("artifacts")) {
      byte[] bytes = fleet.download(id, artifact.get("id").asString());
      String digest = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
      count(
          "wrong digests",
          is(artifact, "sha256", digest) && objects.contains(id + "/" + digest) ? 0 : 1,
          artifact);
      if (artifact.get("name").asString().startsWith("setup")) {
        logs.add(new String(bytes, UTF_8).replaceAll("(?m)^\\[postern].*\n", ""));
      }
    }
    List<String> phases = job.get("phases").findValuesAsString("name");
    String whole =
        IntStream.rangeClosed(1, job.get("title").asInt())
            .mapToObj(line -> "line " + line + "\n")
            .collect(Collectors.joining());
    count(
        "gaps or repeats in logs",
        logs.equals(List.of(whole))
                && Set.copyOf(phases).size() == phases.size()
                && phases.contains("setup")
            ? 0
            : 1,
        job);
  }

  private static boolean is(JsonNode node, String key, String value) {
    return node.path(key).asString("").equals(value);
  }

  private void count(String name, int found, Object evidence) {
    counts.merge(name, found, Integer::sum);
    if (found > 0) {
      System.out.println(name + ": " + evidence);
    }
  }
}
