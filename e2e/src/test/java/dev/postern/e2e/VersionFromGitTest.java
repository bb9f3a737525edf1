package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application that asks git for its version as it starts. */
class VersionFromGitTest {
  private static final String START = "start: git describe --tags && node server.js\n";

  @TempDir Path directory;

  @Test
  void aTagStartsAsItIsAndABranchOnceItFollowsTheFailuresAdvice() throws Exception {
    Postern postern = Postern.in(directory.resolve("home"));
    Repo app = Repo.app(directory.resolve("app"), START).write("version", "1").commit();
    app.git("tag", "v1.4.0");
    app.write("version", "2").commit();

    Shell.Result tag = postern.run("review", app.path(), "--ref", "v1.4.0");
    assertThat(tag.exitCode()).as(tag.toString()).isZero();

    String advice = "checkout: { history: tags }";
    assertThat(postern.run("review", app.path()).out()).contains("No names found", advice);

    Shell.Result changed = postern.run("review", app.write("postern.yaml", START + advice).path());
    assertThat(changed.exitCode()).as(changed.toString()).isZero();
  }
}
