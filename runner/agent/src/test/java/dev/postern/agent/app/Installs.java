package dev.postern.agent.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.network.Network;
import dev.postern.agent.plan.Planner;
import dev.postern.agent.plan.ProjectFiles;
import dev.postern.document.Times;
import dev.postern.egress.PackageGateway;
import dev.postern.egress.StoreConfig;
import dev.postern.proto.Settings;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Registries;
import dev.postern.proto.egress.Grant;
import dev.postern.support.network.PackageGrants;
import dev.postern.support.pki.Pem;
import dev.postern.support.sandbox.AssignedSecrets;
import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.storage.Directories;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs detected commands with the real package managers and package gateway, in a home as a sandbox
 * has it.
 */
@Tag("tools")
abstract class Installs {
  @TempDir Path workspace;
  Path source;
  Path home;
  Mirror mirror;

  /** Stands for the public registry that a lock file names. It has nothing. */
  Mirror outside;

  final Map<String, String> variables = new HashMap<>();

  private final PackageGrants grants = new PackageGrants("for a test");
  private PackageGateway gateway;
  Network network;

  record Result(int code, String output) {}

  @BeforeEach
  void prepare() throws IOException {
    source = Files.createDirectory(workspace.resolve("source"));
    home = Files.createDirectory(workspace.resolve("home"));
    mirror = new Mirror(true);
    outside = new Mirror(false);
    gateway =
        PackageGateway.onThisMachine(
            grants,
            new StoreConfig(workspace.resolve("store"), 1 << 30),
            Map.of(),
            InstantSource.system());
    Helpers.install(workspace.resolve("bin"));
    variables.put("HOME", home.toString());
    variables.put("CI", "true");
    variables.put("JAVA_HOME", System.getProperty("java.home"));
    variables.put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -Duser.home=" + home);
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
    mirror.close();
    outside.close();
  }

  void use(Registries.Builder registries) throws IOException {
    use(registries, false);
  }

  /** Gives commands the variables of a local sandbox's setup. */
  void use(Registries.Builder registries, boolean offline) throws IOException {
    Assignment.Builder job =
        Assignment.newBuilder()
            .setRegistries(registries)
            .setOffline(offline)
            .addAuthorities(Pem.of(Mirror.AUTHORITY.certificate()));
    Grant egress =
        Grant.newBuilder()
            .addHosts(URI.create(mirror.url()).getAuthority())
            .addHosts(URI.create(mirror.secureUrl()).getAuthority())
            .putAliases(Mirror.HOST, "127.0.0.1")
            .setExpiresAt(Times.toProto(Instant.now().plusSeconds(3600)))
            .build();
    job.setPackages(
        grants
            .issue(job.build(), "test", egress, _ -> false)
            .addGateways(gateway.address().toString()));
    Assignment sent = AssignedSecrets.forAgent(job.build());
    var layout = new SandboxLayout(workspace.resolve("sandbox"));
    network =
        Network.open(
            new SandboxContext("test", SandboxKind.PROCESS, layout, Map.of()), sent, _ -> {});
    network.endCheckout(sent);
    variables.putAll(
        new PackageManagers(home, false, network.forInstalls()).configure(sent.getRegistries()));
    variables.putAll(AppEnvironment.forInstalling(variables, network));
  }

  /** For a release that the mirror has replaced. */
  void emptyStore() throws IOException {
    Directories.delete(workspace.resolve("store"));
  }

  /** Names and contents, in turn. */
  void write(String... files) throws IOException {
    for (int index = 0; index < files.length; index += 2) {
      Files.createDirectories(source.resolve(files[index]).getParent());
      Files.writeString(source.resolve(files[index]), files[index + 1]);
    }
  }

  Settings detected() throws Exception {
    return Planner.plan(Settings.getDefaultInstance(), new ProjectFiles(source)).settings();
  }

  /** Runs the detected setup and start, and returns what start printed. */
  String setUpAndStart() throws Exception {
    Settings settings = detected();
    String enter = "cd ./" + settings.getDirectory() + " && ";
    succeed(enter + settings.getSetup());
    return succeed(enter + settings.getStart());
  }

  @CanIgnoreReturnValue
  String succeed(String command) throws Exception {
    Result result = run(command);
    assertThat(result.code()).as("%s%n%s", command, result.output()).isZero();
    return result.output();
  }

  Result run(String command) throws Exception {
    Path bin = workspace.resolve("bin");
    var builder =
        new ProcessBuilder(
                "sh",
                "-c",
                ". \"$0\"; exec sh -ec \"$1\" </dev/null",
                bin.resolve(Helpers.ENVIRONMENT).toString(),
                command)
            .directory(source.toFile())
            .redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.startsWith("XDG_"));
    builder.environment().putAll(variables);
    builder.environment().merge("PATH", bin.toString(), (own, last) -> own + ":" + last);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Result(process.waitFor(), output);
  }

  /** Names and contents, in turn. */
  static byte[] zip(String... files) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (int index = 0; index < files.length; index += 2) {
        zip.putNextEntry(new ZipEntry(files[index]));
        zip.write(files[index + 1].getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }
}
