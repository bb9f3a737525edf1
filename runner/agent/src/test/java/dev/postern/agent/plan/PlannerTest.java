package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.support.job.ProjectFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlannerTest {
  @TempDir Path root;

  private Plan plan(String settings) throws Exception {
    return Planner.plan(ProjectFile.parse("test", settings), new ProjectFiles(root));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "dev": "vite"                           | README            | npm install                    | npm run dev -- --port "$PORT" --strictPort
          "dev": "vite --port 1"                  | package-lock.json | npm ci                         | npm run dev
          "dev": "vite --host"                    | pnpm-lock.yaml    | pnpm install --frozen-lockfile | pnpm run dev --port "$PORT" --strictPort
          "start": "next start", "dev": "next dev" | yarn.lock        | yarn install --frozen-lockfile | yarn run dev
          "start": "node ./bin/www"               | README            | npm install                    | npm run start
          """)
  void setupAndStartAreDetected(String scripts, String otherFile, String setup, String start)
      throws Exception {
    Files.writeString(
        Files.createDirectory(root.resolve("web")).resolve("package.json"),
        "\uFEFF{\"dependencies\": {}, \"scripts\": {" + scripts + "}}");
    Files.createFile(root.resolve(otherFile));

    assertThat(plan("directory: web"))
        .extracting(Plan::setup, Plan::start)
        .containsExactly(setup, start);
    assertThat(plan("directory: web\nsetup: ''").setup()).isEmpty();
  }

  @Test
  void whatCannotBeDetectedIsNamed() throws Exception {
    assertThatThrownBy(() -> plan("")).hasMessageContaining("no package.json");
    Files.writeString(root.resolve("package.json"), "{\"scripts\": ");
    assertThatThrownBy(() -> plan("")).hasMessageContaining("package.json cannot be read");
  }

  @Test
  void noLinkLeadsOutOfTheCheckout(@TempDir Path outside) throws Exception {
    Files.createSymbolicLink(
        root.resolve("package.json"),
        Files.writeString(outside.resolve("package.json"), "{\"scripts\": {\"dev\": \"x\"}}"));
    Files.createSymbolicLink(root.resolve("web"), outside);

    assertThatThrownBy(() -> plan("")).hasMessageContaining("no package.json");
    assertThatThrownBy(() -> plan("directory: web")).hasMessageContaining("no directory");
  }
}
