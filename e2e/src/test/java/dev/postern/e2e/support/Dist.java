package dev.postern.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * What scripts/dist packs, signed with a key of the tests' own. Packing is slow, so tests share it.
 */
public record Dist(Path directory, Path tarball, Path key, Path publicKey, Shell.Result output) {
  public static final String PASSWORD = "a password with $igns and 'quotes'";

  private static Dist packed;

  public static synchronized Dist get() throws Exception {
    if (packed == null) {
      Path home = Shell.CHECKOUT.resolve("e2e/target/signed dist");
      Shell.run(Shell.CHECKOUT, "rm", "-rf", home);
      Files.createDirectories(home);
      Shell.run(home, Map.of("COSIGN_PASSWORD", PASSWORD), cosign(), "generate-key-pair");
      Path key = home.resolve("cosign.key");
      Shell.Result output =
          Shell.start(Shell.CHECKOUT, signingWith(key, PASSWORD), "scripts/dist").await();
      assertThat(output.exitCode()).as(output.toString()).isZero();
      // Nobody should find the tests' signature where a release's would be.
      Path directory = Files.move(Shell.CHECKOUT.resolve("target/dist"), home.resolve("dist"));
      String tarball =
          output.out().lines().filter(name -> name.endsWith(".tar.gz")).findFirst().orElseThrow();
      packed =
          new Dist(
              directory,
              directory.resolve(Path.of(tarball).getFileName()),
              key,
              home.resolve("cosign.pub"),
              output);
    }
    return packed;
  }

  public static Map<String, String> signingWith(Object key, String password) {
    return Map.of("SIGN_KEY", key.toString(), "COSIGN_PASSWORD", password);
  }

  /** The cosign that the scripts use. */
  public static String cosign() throws Exception {
    return Shell.run(Shell.CHECKOUT, "bash", "-c", "source scripts/common.sh && command -v cosign");
  }

  public void unpack(Path into) throws Exception {
    Shell.run(into, "tar", "--extract", "--strip-components=1", "--file", tarball);
  }
}
