package dev.postern.controller.sandbox.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.support.Programs;
import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Shows the application the system's programs and its own workspace, and nothing of the user's. */
final class Bubblewrap {
  private static final List<String> SYSTEM =
      List.of("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store");

  /**
   * By name, since /etc also holds keys and passwords that the runner's user may be able to read.
   */
  private static final Pattern SETTINGS =
      Pattern.compile(
          "alternatives|ca-certificates|crypto-policies|debian_version|fonts|gai\\.conf|group|host\\.conf|hosts|java.*|ld\\.so\\..*|localtime"
              + "|mime\\.types|nsswitch\\.conf|os-release|passwd|perl|protocols|python.*|resolv\\.conf|services|timezone");

  private static final List<String> TRUST =
      List.of(
          "/etc/ssl/certs",
          "/etc/ssl/cert.pem",
          "/etc/ssl/openssl.cnf",
          "/etc/pki/ca-trust",
          "/etc/pki/tls/certs");
  private static final List<String> RUNTIMES =
      List.of("node", "npm", "pnpm", "yarn", "python3", "uv", "java", "git");

  private final List<String> arguments;

  private Bubblewrap(List<String> arguments) {
    this.arguments = List.copyOf(arguments);
  }

  /** Throws, with the reason, where bubblewrap is missing or the kernel does not allow it. */
  static Bubblewrap prepare(
      Map<String, String> environment, Path home, List<Path> expose, Path data) throws IOException {
    Path program =
        Programs.find("bwrap", environment)
            .orElseThrow(() -> new IOException("bwrap is not installed"));
    List<String> arguments =
        new ArrayList<>(
            List.of(
                program.toString(),
                "--unshare-all",
                "--share-net",
                "--new-session",
                "--cap-drop",
                "ALL",
                "--proc",
                "/proc",
                "--dev",
                "/dev",
                "--tmpfs",
                "/tmp"));
    List<Path> bound = new ArrayList<>();
    for (Path path : readable(environment, home, expose)) {
      if (Files.exists(path) && bound.stream().noneMatch(path::startsWith)) {
        bound.add(path);
        arguments.addAll(List.of("--ro-bind", path.toString(), path.toString()));
      }
    }
    // The runner's keys and other sandboxes stay hidden even when they lie under one of those.
    arguments.addAll(List.of("--tmpfs", data.toString()));

    Process trial =
        new ProcessBuilder(
                Stream.concat(arguments.stream(), Stream.of("/bin/sh", "-c", ":")).toList())
            .redirectErrorStream(true)
            .start();
    String said = new String(trial.getInputStream().readAllBytes(), UTF_8).strip();
    if (trial.onExit().join().exitValue() != 0) {
      throw new IOException(said.isEmpty() ? program + " failed" : said);
    }
    return new Bubblewrap(arguments);
  }

  /** Sorted, so that a directory comes before what is in it. */
  private static NavigableSet<Path> readable(
      Map<String, String> environment, Path home, List<Path> expose) throws IOException {
    NavigableSet<Path> paths = new TreeSet<>(Programs.searchPath(environment));
    Stream.concat(SYSTEM.stream(), TRUST.stream()).map(Path::of).forEach(paths::add);
    Directories.list(Path.of("/etc")).stream()
        .filter(path -> SETTINGS.matcher(String.valueOf(path.getFileName())).matches())
        .forEach(paths::add);
    environment.forEach((name, value) -> {
      if (name.matches(".*(CERT|CA_BUNDLE|CAINFO).*") && value.startsWith("/")) {
        paths.add(Path.of(value));
      }
    });
    // A runtime from a version manager needs the rest of its installation, beside its bin.
    for (Path runtime :
        RUNTIMES.stream().flatMap(name -> Programs.find(name, environment).stream()).toList()) {
      // By both names, since some managers put a link to the installation on PATH.
      for (Path program :
          List.of(
              runtime.toRealPath(),
              Files.isSymbolicLink(runtime) ? runtime.toRealPath() : runtime)) {
        if (program.getNameCount() > 2
            && Set.of("bin", "shims")
                .contains(program.getName(program.getNameCount() - 2).toString())) {
          paths.add(program.resolve("../..").normalize());
        }
      }
    }
    paths.removeIf(path ->
        home.startsWith(path)
            || path.equals(home.resolve(".local"))
            || path.equals(Path.of("/tmp")));
    paths.addAll(expose);
    return paths;
  }

  /** What to put before a command. Paths are the same inside as outside. */
  List<String> around(SandboxLayout layout) {
    String workspace = layout.workspace().toString();
    String control = layout.app().toString();
    return Stream.concat(
            arguments.stream(),
            Stream.of(
                "--bind",
                workspace,
                workspace,
                "--ro-bind",
                control,
                control,
                "--chdir",
                workspace))
        .toList();
  }
}
