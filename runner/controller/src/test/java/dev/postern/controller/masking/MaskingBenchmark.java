package dev.postern.controller.masking;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.CountingOutputStream;
import dev.postern.controller.scripted.Samples;
import dev.postern.support.masking.Detector;
import dev.postern.support.masking.Masker;
import dev.postern.support.masking.Scrubber;
import dev.postern.support.storage.Digests;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Seconds for a log, on one core, with 100 secrets of which one is in each mebibyte. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class MaskingBenchmark {
  @Param({"4", "40"})
  public int mebibytes;

  private final byte[] log = Samples.log();
  private Masker masker;

  @Setup
  public void chooseSecrets() {
    List<String> secrets =
        IntStream.range(0, 100)
            .mapToObj(number ->
                Base64.getEncoder()
                    .encodeToString(HexFormat.of().parseHex(Digests.of("secret " + number))))
            .toList();
    System.arraycopy(secrets.getFirst().getBytes(UTF_8), 0, log, 5000, secrets.getFirst().length());
    masker = new Masker(secrets);
  }

  @Benchmark
  public long secrets() throws IOException {
    return through(List.of());
  }

  @Benchmark
  public long secretsAndDetectors() throws IOException {
    return through(Detector.BUILT_IN);
  }

  private long through(List<Detector> detectors) throws IOException {
    var counted = new CountingOutputStream(OutputStream.nullOutputStream());
    try (OutputStream stream = new Scrubber(masker, detectors, Set.of()).stream(counted)) {
      for (int written = 0; written < mebibytes; written++) {
        new BufferedInputStream(new ByteArrayInputStream(log)).transferTo(stream);
      }
    }
    return counted.getCount();
  }
}
