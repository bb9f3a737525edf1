package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.postern.e2e.support.Dist;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The SBOMs say what is shipped, and real cosign verifies the signatures as the manual says. */
class SupplyChainTest {
  private static final String SUMS = "SHA256SUMS";
  private static final String SIGNATURE = "SHA256SUMS.sigstore.json";

  @TempDir static Path unpacked;
  private static Dist dist;
  private static JsonNode sbom;

  @TempDir Path directory;

  @BeforeAll
  static void pack() throws Exception {
    dist = Dist.get();
    dist.unpack(unpacked);
    sbom = read(Path.of(dist.tarball().toString().replaceFirst("tar\\.gz$", "cdx.json")));
  }

  @Test
  void theSignatureCoversTheTarballTheChartsAndTheSbom() throws Exception {
    assertThat(verifySignature(dist.directory()).exitCode()).isZero();
    assertThat(checkedFiles(dist.directory()))
        .containsExactlyInAnyOrderElementsOf(
            names(dist.directory()).stream().filter(name -> !name.startsWith(SUMS)).toList())
        .map(name -> name.replaceFirst(".*\\d\\.", ""))
        .containsExactlyInAnyOrder("tar.gz", "cdx.json", "tgz", "tgz");
    assertThat(dist.output().toString()).doesNotContain(Dist.PASSWORD);
  }

  @Test
  void aChangedByteFailsEvenWithNewChecksums() throws Exception {
    Shell.run(directory, "cp", "-r", dist.directory() + "/.", ".");
    List<String> files = checkedFiles(directory);
    String chart = files.stream().filter(name -> name.endsWith(".tgz")).findFirst().orElseThrow();
    byte[] bytes = Files.readAllBytes(directory.resolve(chart));
    bytes[bytes.length / 2] ^= 1;
    Files.write(directory.resolve(chart), bytes);

    assertThat(
            Shell.start(directory, Map.of("LC_ALL", "C"), "sha256sum", "--check", SUMS)
                .await()
                .out())
        .contains(chart + ": FAILED");

    Files.writeString(directory.resolve(SUMS), Shell.run(directory, "sha256sum", files) + "\n");
    Shell.Result verified = verifySignature(directory);
    assertThat(verified.exitCode()).isNotZero();
    assertThat(verified.err()).contains("failed to verify signature");
  }

  @Test
  void theSbomListsExactlyTheShippedJarsAsMavenNamesThem() throws Exception {
    List<String> jars =
        names(unpacked.resolve("lib")).stream().filter(name -> name.endsWith(".jar")).toList();
    assertThat(
            components(sbom)
                .map(SupplyChainTest::location)
                .filter(path -> path.startsWith("/lib/"))
                .distinct())
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(jars.stream().map(jar -> "/lib/" + jar).toList());

    // The paths in Maven's repository spell out each library's group, name and version.
    String libraries =
        Files.readString(Shell.CHECKOUT.resolve("cli/target/libraries"))
            + Files.readString(Shell.CHECKOUT.resolve("runner/agent/target/libraries"));
    for (String jar : jars.stream().filter(name -> !name.startsWith("postern-")).toList()) {
      String digest = sha256(unpacked.resolve("lib/" + jar));
      List<JsonNode> listed =
          components(sbom).filter(it -> it.path("hashes").toString().contains(digest)).toList();
      assertThat(listed).as(jar).hasSize(1);
      String[] purl = listed.getFirst().get("purl").asString().split("[/@?]", -1);
      assertThat(libraries)
          .contains(String.join("/", "", purl[1].replace('.', '/'), purl[2], purl[3], jar));
      assertThat(listed.getFirst().path("licenses")).as(jar).isNotEmpty();
    }
  }

  @Test
  void theSbomListsWhatMavenDoesNotKnow() throws Exception {
    Path playwright = unpacked.resolve("libexec/playwright");
    String java =
        Shell.run(unpacked, "sed", "-n", "s/^JAVA_VERSION=\"\\(.*\\)\"/\\1/p", "runtime/release");
    String node = Shell.run(unpacked, playwright.resolve("node"), "-p", "process.versions.node");

    assertThat(purls(sbom))
        .contains(
            "pkg:generic/node@" + node,
            "pkg:npm/playwright-core@"
                + read(playwright.resolve("package/package.json")).get("version").asString(),
            "pkg:npm/playwright@"
                + read(playwright.resolve("test/package.json")).get("version").asString())
        .anyMatch(purl -> purl.endsWith("/openjdk@" + java))
        .anyMatch(purl -> purl.startsWith("pkg:npm/ws@"))
        .anyMatch(purl -> purl.startsWith("pkg:npm/%40babel/core@"));
    assertThat(sbom.at("/metadata/component/externalReferences/0/hashes/0/content").asString())
        .isEqualTo(sha256(dist.tarball()));
    assertThat(sbom.toString()).doesNotContain(Shell.CHECKOUT + "/target");
  }

  @ParameterizedTest
  @CsvSource({"dist, cosign.key, decryption failed", "images, missing.key, no such file"})
  void aBadKeyStopsMakeBeforeTheBuildAndLeavesNoSignature(String target, String key, String reason)
      throws Exception {
    copyScripts();
    Path out = Files.createDirectories(directory.resolve("target/" + target));
    Shell.run(dist.directory(), "cp", SUMS, SIGNATURE, out);

    Shell.Result made =
        Shell.start(
                directory,
                Map.of("COSIGN_PASSWORD", "not the password"),
                "make",
                target,
                "SIGN_KEY=" + dist.key().resolveSibling(key))
            .await();

    assertThat(made.exitCode()).isNotZero();
    assertThat(made.err()).contains("cannot sign; check SIGN_KEY and COSIGN_PASSWORD", reason);
    assertThat(made.toString()).doesNotContain("scripts/mvn", "not the password");
    assertThat(out).isEmptyDirectory();
  }

  @Test
  void withNoKeyNothingIsSignedAndAnOldSignatureGoes() throws Exception {
    Shell.run(dist.directory(), "cp", SUMS, SIGNATURE, directory);
    Files.writeString(directory.resolve("new"), "new");

    Shell.Result signed =
        Shell.start(Shell.CHECKOUT, Dist.signingWith("", ""), "scripts/sign", directory, "new")
            .await();

    assertThat(signed.exitCode()).isZero();
    assertThat(signed.err().lines())
        .containsExactly("postern: nothing was signed, since SIGN_KEY is not set");
    assertThat(names(directory)).containsExactlyInAnyOrder("new", SUMS);
    assertThat(checkedFiles(directory)).containsExactly("new");
  }

  @Test
  void anImageIsSignedWithAnSbomOfItsPackages() throws Exception {
    assumeTrue(Shell.run(directory, "id", "-u").equals("0"), "building an image needs root");
    copyScripts();
    write("root/etc/os-release", "ID=debian\nVERSION_ID=12\n");
    write(
        "root/var/lib/dpkg/status",
        "Package: curl\nStatus: install ok installed\nVersion: 7.88.1-10\nArchitecture: all\n");
    write(
        "root/opt/node/lib/node_modules/yarn/package.json",
        "{\"name\": \"yarn\", \"version\": \"1.22.22\"}");
    write(
        "root/opt/node/conda-meta/libuv-1.51.0-h1_0.json",
        "{\"name\": \"libuv\", \"version\": \"1.51.0\", \"build\": \"h1_0\"}");
    write("target/images/retired.tar", "an earlier run's");
    Shell.run(
        directory,
        Map.of(
            "TESTBED_HOME", directory.resolve("testbed").toString(),
            "POSTERN_BUILD_CACHE", directory.resolve("cache").toString()),
        "bash",
        "-c",
        """
        source images/layers.sh
        trim root/opt/node
        mv root "$work/small"
        finish small '' '{}'
        finish stand-in-redis '' '{}'
        """);

    Shell.run(directory, Dist.signingWith(dist.key(), Dist.PASSWORD), "images/export");

    Path images = directory.resolve("target/images");
    assertThat(verifySignature(images).exitCode()).isZero();
    assertThat(checkedFiles(images)).containsExactly("small.tar", "small.cdx.json");
    assertThat(images.resolve("retired.tar")).doesNotExist();
    JsonNode listed = read(images.resolve("small.cdx.json"));
    assertThat(purls(listed))
        .containsExactlyInAnyOrder(
            "pkg:deb/debian/curl@7.88.1-10?arch=all&distro=debian-12",
            "pkg:conda/libuv@1.51.0?build=h1_0&channel=conda-forge",
            "pkg:npm/yarn@1.22.22");
    String digest =
        Shell.JSON
            .readTree(Shell.run(images, "tar", "-xOf", "small.tar", "index.json"))
            .at("/manifests/0/digest")
            .asString();
    assertThat(Shell.run(images, "tar", "-xOf", "small.tar", "blobs/" + digest.replace(':', '/')))
        .contains("layer.v1.tar+gzip");
    assertThat(listed.at("/metadata/component/purl").asString())
        .startsWith("pkg:oci/small@" + digest.replace(":", "%3A"));
  }

  /** Makes a checkout with no sources, so that the real one's target directory is left alone. */
  private void copyScripts() throws Exception {
    Shell.run(
        Shell.CHECKOUT,
        "cp",
        "-r",
        "--parents",
        "Makefile",
        "pom.xml",
        "scripts",
        "images",
        "e2e/testbed",
        directory);
    // What these tests need is installed, and they should install nothing else.
    write("scripts/tools", "#!/bin/sh\n");
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(directory.resolve(name).getParent());
    Files.writeString(directory.resolve(name), text);
  }

  private static Shell.Result verifySignature(Path in) throws Exception {
    return Shell.start(
            in,
            Map.of(),
            Dist.cosign(),
            "verify-blob",
            "--key",
            dist.publicKey(),
            "--bundle",
            SIGNATURE,
            "--insecure-ignore-tlog",
            SUMS)
        .await();
  }

  private static List<String> checkedFiles(Path in) throws Exception {
    return Shell.run(in, Map.of("LC_ALL", "C"), "sha256sum", "--check", SUMS)
        .lines()
        .map(line -> line.replace(": OK", ""))
        .toList();
  }

  private static List<String> names(Path in) throws IOException {
    try (Stream<Path> files = Files.list(in)) {
      return files.map(file -> file.getFileName().toString()).toList();
    }
  }

  private static String sha256(Path file) throws Exception {
    return HexFormat.of()
        .formatHex(MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file)));
  }

  private static JsonNode read(Path file) {
    return Shell.JSON.readTree(file);
  }

  private static Stream<JsonNode> components(JsonNode of) {
    return of.get("components").valueStream();
  }

  private static List<String> purls(JsonNode of) {
    return components(of)
        .filter(it -> it.has("purl"))
        .map(it -> it.get("purl").asString())
        .toList();
  }

  private static String location(JsonNode component) {
    return component
        .path("properties")
        .valueStream()
        .filter(property -> property.get("name").asString().equals("syft:location:0:path"))
        .map(property -> property.get("value").asString())
        .findFirst()
        .orElse("");
  }
}
