package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.postern.client.GatewayClient;
import dev.postern.proto.Artifact;
import dev.postern.proto.Decision;
import dev.postern.proto.Outcome;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.SubmitJobRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reviews the tea shop through the gateway in POSTERN_GATEWAY, with the token in POSTERN_TOKEN. */
class TeaShopTest {
  private final GatewayClient gateway =
      new GatewayClient(System.getenv("POSTERN_GATEWAY"), System.getenv("POSTERN_TOKEN"));

  @Test
  void theShopMeetsItsRequirements(@TempDir Path temporary) throws Exception {
    Path zip = zip(Path.of("../tea-shop"), temporary.resolve("shop.zip"));
    SubmitJobRequest.Builder request = SubmitJobRequest.newBuilder().setTitle("The tea shop");
    request
        .getSpecBuilder()
        .getSourceBuilder()
        .getSnapshotBuilder()
        .setId(gateway.upload(zip, Duration.ofHours(1)).getId());

    Job job = gateway.awaitEnd(gateway.submit(request.build()).getId());

    Path artifacts = Files.createDirectories(Path.of("target/artifacts"));
    for (Artifact artifact : job.getArtifactsList()) {
      if (artifact.getDecision() == Decision.DECISION_RELEASED) {
        Path name = Path.of(artifact.getName()).getFileName();
        try (OutputStream out = Files.newOutputStream(artifacts.resolve(name))) {
          gateway.download(job.getId(), artifact, out);
        }
      }
    }
    assertEquals(
        Outcome.OUTCOME_PASSED, job.getOutcome(), job.getFailure() + "" + job.getFindingsList());
  }

  private static Path zip(Path directory, Path file) throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file));
        Stream<Path> all = Files.walk(directory)) {
      for (Path each : all.filter(Files::isRegularFile).toList()) {
        zip.putNextEntry(new ZipEntry(directory.relativize(each).toString()));
        Files.copy(each, zip);
      }
    }
    return file;
  }
}
