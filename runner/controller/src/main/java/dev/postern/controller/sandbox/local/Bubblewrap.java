package dev.postern.controller.sandbox.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.support.Programs;
import dev.postern.support.sandbox.ChromiumLocation;
import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** Shows the application the system's programs and its own workspace, and nothing of the user's. */
record Bubblewrap(
    Path program,
    SandboxUser user,
    Toolchains toolchains,
    List<String> mounts,
    List<Path> credentials) {
  /**
   * Runs bubblewrap, which follows the pipe's path and the two maps. By itself it would map only
   * root, and whoever root were called inside could still read root's files.
   */
  private static final String WITH_MAPS =
      """
      pipe=$1 users=$2 groups=$3 bwrap=$4; shift 4
      mkfifo "$pipe" || exit
      while read -r key value; do
        case $key in *child-pid*)
          printf %s "$users" >"/proc/${value%,}/uid_map" && printf %s "$groups" >"/proc/${value%,}/gid_map"; echo
        esac
      done <"$pipe" | "$bwrap" --info-fd 3 --userns-block-fd 4 "$@" 3>"$pipe" 4<&0 </dev/null
      """;

  /** The same in every sandbox, because installed packages and compilers' caches hold paths. */
  static final Path WORKSPACE = Path.of("/run/postern/workspace");

  private static final Path HOME = WORKSPACE.resolve("home");
  private static final Path HOSTS = Path.of("/etc/hosts");
  private static final Path TIME_ZONE = Path.of("/etc/localtime");

  /**
   * Throws, with the reason, where bubblewrap is missing or the kernel does not allow it. {@code
   * environment} is the runner's, and {@code clean} the part that the application gets.
   */
  static Bubblewrap prepare(
      Map<String, String> environment, Map<String, String> clean, List<Path> expose, Path data)
      throws IOException {
    Path program =
        Programs.find("bwrap", environment)
            .orElseThrow(() -> new IOException("bwrap is not installed"));
    Toolchains toolchains = Toolchains.find(environment);
    // Sorted, so that a directory comes before what is in it.
    NavigableSet<Path> readable = new TreeSet<>(SystemFiles.readable());
    readable.addAll(toolchains.paths());
    readable.addAll(expose);
    Path home = Path.of(environment.getOrDefault("HOME", "/"));
    // A project's own tests start Chromium themselves, and it may be installed anywhere.
    Optional<Path> chromium = ChromiumLocation.find(environment);
    if (chromium.isPresent()) {
      Path real = chromium.get().toRealPath();
      Path directory = real.resolve("..").normalize();
      boolean isInstallation =
          Files.exists(directory.resolve("icudtl.dat"))
              && !Toolchains.isSharedDirectory(directory, home);
      readable.add(isInstallation ? directory : real);
    }
    clean.forEach((name, value) -> {
      if (name.matches(".*(CERT|CA_BUNDLE|CAINFO).*")
          && value.startsWith("/")
          && !Toolchains.isSharedDirectory(Path.of(value), home)) {
        readable.add(Path.of(value));
      }
    });

    List<String> mounts = new ArrayList<>();
    List<Path> bound = new ArrayList<>();
    for (Path path : readable) {
      if (Files.exists(path) && bound.stream().noneMatch(path::startsWith)) {
        bound.add(path);
        mounts.addAll(mount("--ro-bind", path, path));
      }
    }
    if (Files.exists(TIME_ZONE) && bound.stream().noneMatch(TIME_ZONE::startsWith)) {
      // ICU and Java take the zone's name from the link.
      Path zone = TIME_ZONE.toRealPath();
      String how = zone.startsWith("/usr") ? "--symlink" : "--ro-bind";
      mounts.addAll(List.of(how, zone.toString(), TIME_ZONE.toString()));
    }
    // The runner's keys and other sandboxes stay hidden even when they lie under one of those.
    mounts.addAll(List.of("--tmpfs", data.toString()));

    List<Path> credentials = new ArrayList<>();
    for (Path file : SystemFiles.credentialsIn(toolchains.paths())) {
      credentials.addAll(placesOf(file, bound));
    }
    credentials.removeIf(file -> expose.stream().anyMatch(file::startsWith));
    var bubblewrap =
        new Bubblewrap(
            program,
            SandboxUser.ofThisProcess(),
            toolchains,
            List.copyOf(mounts),
            List.copyOf(credentials));
    bubblewrap.probe(new SandboxLayout(data.resolve("probe")));
    return bubblewrap;
  }

  /** Where these mounts show a file. Bubblewrap cannot cover it by a path with a link in it. */
  private static List<Path> placesOf(Path file, List<Path> bound) throws IOException {
    Path real = file.toRealPath();
    List<Path> places = new ArrayList<>();
    for (Path mount : bound) {
      Path source = mount.toRealPath();
      if (real.startsWith(source)) {
        places.add(mount.resolve(source.relativize(real)));
      }
    }
    return places;
  }

  private void probe(SandboxLayout layout) throws IOException {
    Directories.delete(layout.root());
    try {
      for (Path directory : List.of(layout.agent(), layout.app(), layout.workspace())) {
        Files.createDirectories(directory);
      }
      List<String> command = new ArrayList<>(around(layout));
      command.addAll(List.of("/bin/sh", "-c", "cd \"$1\"", "sh", layout.app().toString()));
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
      if (process.onExit().join().exitValue() != 0) {
        throw new IOException(output.isEmpty() ? program + " failed" : output);
      }
    } finally {
      Directories.delete(layout.root());
    }
  }

  /** What programs need to be told, beside the clean environment. */
  Map<String, String> variables() {
    Map<String, String> variables = new HashMap<>(toolchains.variables());
    variables.put("USER", user.name());
    variables.put("LOGNAME", user.name());
    // Ruby would install beside itself, which is read-only.
    variables.put("GEM_HOME", HOME.resolve(".gem").toString());
    return variables;
  }

  /**
   * Readies the sandbox's directories for its user, and returns what to put before a command. Paths
   * lead to the same files inside as outside.
   */
  List<String> around(SandboxLayout layout) throws IOException {
    Files.createDirectories(layout.suite());
    if (user.maps().isPresent()) {
      // The agent takes the workspace's owner for the application's user, and hands over the rest.
      Files.setAttribute(layout.workspace(), "unix:uid", user.uid());
      Files.setAttribute(layout.workspace(), "unix:gid", user.gid());
      Files.setAttribute(layout.workspace(), "unix:mode", 0755);
      for (Path readable : List.of(layout.app(), layout.suite())) {
        Files.setAttribute(readable, "unix:gid", user.gid());
        Files.setAttribute(readable, "unix:mode", 02750);
      }
    }
    Files.write(layout.hosts(), Files.exists(HOSTS) ? Files.readAllBytes(HOSTS) : new byte[0]);
    Files.setPosixFilePermissions(layout.hosts(), PosixFilePermissions.fromString("rw-r--r--"));
    List<String> own = new ArrayList<>(mount("--bind", layout.workspace(), WORKSPACE));
    own.addAll(mount("--symlink", WORKSPACE, layout.workspace()));
    own.addAll(mount("--ro-bind", layout.app(), layout.app()));
    own.addAll(mount("--ro-bind", layout.suite(), layout.suite()));
    own.addAll(List.of("--chdir", WORKSPACE.toString()));
    return command(layout, layout.agent().resolve("bwrap-info").toString(), own);
  }

  /** The same for a service, which sees its own directory and nothing of the application's. */
  List<String> aroundService(SandboxLayout layout, String directory) throws IOException {
    String parent = layout.services().toString();
    return command(
        layout,
        directory + ".info",
        List.of("--dir", parent, "--bind", directory, directory, "--chdir", directory));
  }

  private List<String> command(SandboxLayout layout, String pipe, List<String> own)
      throws IOException {
    List<String> command = new ArrayList<>();
    if (user.maps().isPresent()) {
      SandboxUser.Maps maps = user.maps().get();
      command.addAll(
          List.of("/bin/sh", "-c", WITH_MAPS, "maps", pipe, maps.users(), maps.groups()));
    }
    command.add(program.toString());
    command.addAll(words("--unshare-all --share-net --new-session --cap-drop ALL"));
    command.addAll(words("--proc /proc --dev /dev --tmpfs /tmp --tmpfs /var/tmp"));
    command.addAll(mounts);
    command.addAll(file(layout, Path.of("/etc/passwd"), user.passwd(HOME)));
    command.addAll(file(layout, Path.of("/etc/group"), user.group()));
    for (Path credential : credentials) {
      command.addAll(
          file(layout, credential, credential.toString().endsWith(".xml") ? "<settings/>\n" : ""));
    }
    command.addAll(mount("--ro-bind", layout.hosts(), HOSTS));
    command.addAll(own);
    if (user.maps().isPresent()) {
      command.addAll(
          words("--unshare-user --cap-add CAP_SETUID --cap-add CAP_SETGID --cap-add CAP_SETPCAP"));
      command.addAll(
          List.of("/bin/sh", "-c", "chmod 1777 / /tmp /var/tmp /dev/shm && exec \"$@\"", "user"));
      command.addAll(
          words(
              "setpriv --reuid=%d --regid=%d --clear-groups --inh-caps=-all --bounding-set=-all"
                  .formatted(user.uid(), user.gid())));
    } else if (user.replacesRoot()) {
      command.addAll(words("--unshare-user --uid " + user.uid() + " --gid " + user.gid()));
    }
    return command;
  }

  /** The arguments that show this content in place of a file. */
  private static List<String> file(SandboxLayout layout, Path inside, String content)
      throws IOException {
    Path own = Files.createTempFile(layout.agent(), "shown", "");
    Files.writeString(own, content);
    Files.setPosixFilePermissions(own, PosixFilePermissions.fromString("rw-r--r--"));
    return mount("--ro-bind", own, inside);
  }

  /** The directories that bubblewrap makes by itself on the way would be closed to another user. */
  private static List<String> mount(String how, Path outside, Path inside) {
    String parent = inside.resolve("..").normalize().toString();
    return List.of("--dir", parent, how, outside.toString(), inside.toString());
  }

  private static List<String> words(String text) {
    return List.of(text.split(" ", -1));
  }
}
