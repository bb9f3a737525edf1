package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the application finds of this machine under bubblewrap, and who it is there. */
class SystemProgramsTest {
  /** Each is tried where the machine has the program that is its key. */
  private static final Map<String, String> PROGRAMS =
      Map.of(
          "/usr/bin/mvn", "/usr/bin/mvn --version",
          "/usr/bin/python3", "/usr/bin/python3 -c 'import getpass, ssl; getpass.getuser()'",
          "/usr/bin/ruby", "ruby -ropenssl -retc -e 'Etc.getpwuid; Dir.mkdir(Gem.dir)'",
          "/usr/bin/php", "php -r 'exit(extension_loaded(\"ctype\") ? 0 : 1);'",
          "/usr/bin/git", "git status",
          "/usr/bin/fc-list", "fc-list | grep -q .",
          "/usr/share/zoneinfo/Asia/Tokyo", "test $(TZ=Asia/Tokyo date +%Z) = JST",
          "/usr/lib/postgresql",
              "set -- /usr/lib/postgresql/*/bin/initdb; $1 --no-sync ~/database");

  @TempDir Path directory;

  @Test
  void programsWorkForAUserWhoIsNotRootAndSecretsStayHidden() throws Exception {
    assumeFalse("1".equals(System.getenv("POSTERN_NO_ISOLATION")), "bubblewrap does not work here");
    Path opt = directory.resolve("opt");
    write(opt.resolve("tool/bin/tool"), "rwxr-xr-x", "cat " + opt.resolve("tool/lib/words"));
    write(opt.resolve("tool/lib/words"), "rw-r--r--", "the tool works\n");
    write(opt.resolve("tool/lib/owners"), "rw-------", "for its owner\n");
    write(opt.resolve("tool/credentials"), "rw-r--r--", "hidden-1\n");
    write(
        opt.resolve("linked/bin/linked"), "rwxr-xr-x", "cat " + opt.resolve("linked/share/words"));
    write(opt.resolve("linked/share/words"), "rw-r--r--", "the link works\n");
    Files.createSymbolicLink(opt.resolve("tool/bin/linked"), opt.resolve("linked/bin/linked"));
    write(opt.resolve("maven/bin/mvn"), "rwxr-xr-x", "cat " + opt.resolve("maven/conf") + "/*");
    write(opt.resolve("maven/conf/logging"), "rw-r--r--", "the runtime works\n");
    write(
        opt.resolve("maven/conf/settings.xml"),
        "rw-r--r--",
        "<settings><servers><server><password>hidden-2</password></server></servers></settings>");
    // As Debian's Maven has it, with its settings somewhere else.
    write(
        opt.resolve("gradle/bin/gradle"), "rwxr-xr-x", "cat " + opt.resolve("gradle/conf") + "/*");
    write(directory.resolve("etc/settings.xml"), "rw-r--r--", "<server>hidden-3</server>");
    Files.createSymbolicLink(opt.resolve("gradle/conf"), directory.resolve("etc"));
    List<String> commands =
        PROGRAMS.entrySet().stream()
            .filter(program -> Files.exists(Path.of(program.getKey())))
            .map(Map.Entry::getValue)
            .toList();
    Repo app =
        Repo.app(directory.resolve("app"), "setup: sh setup.sh")
            .write(
                "setup.sh",
                """
                echo "user $(id -u) groups $(id -G)"
                tool; linked; mvn; gradle; cat %1$s/tool/credentials %1$s/tool/lib/owners
                touch written server.js ~/written /tmp/written /dev/shm/written && echo 'it can write' >/dev/stdout
                test "$(getent passwd "$(id -u)" | cut -d: -f6)" = "$HOME" && echo 'it has a home'
                """
                        .formatted(opt)
                    + commands.stream()
                        .map(command -> "(" + command + ") || echo 'FAILED: see above'\n")
                        .collect(Collectors.joining()));
    Path out = directory.resolve("out");

    Shell.Result review =
        Postern.in(directory.resolve("home"))
            .with(
                "PATH",
                "%1$s/tool/bin:%1$s/maven/bin:%1$s/gradle/bin:%2$s"
                    .formatted(opt, System.getenv("PATH")))
            .run("review", app.path(), "--out", out);

    assertThat(review.exitCode()).as(review.toString()).isZero();
    String log = Files.readString(out.resolve("artifacts/setup.log"));
    boolean root = Files.getAttribute(opt, "unix:uid").equals(0);
    assertThat(log)
        .contains("the tool works", "the link works", "the runtime works")
        .contains("it can write", "it has a home")
        .doesNotContain("FAILED", "hidden-", "user 0 ");
    if (root) {
      assertThat(log).contains("groups 65534\n").doesNotContain("for its owner");
    }
  }

  private static void write(Path file, String permissions, String content) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, content);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
  }
}
