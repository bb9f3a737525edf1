package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.FakeModel;
import dev.postern.e2e.support.FakeModel.Use;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import dev.postern.e2e.support.TillModel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Replays and fixes, in an application that counts in a file of its repository. */
class KeptDataTest {
  private static final String COUNTS = "Adding a cup shows one cup";
  private static final Use ADD = new Use("browser", "{'click': {'role': 'button', 'name': 'Add'}}");

  @TempDir Path directory;

  private Shell.Result run(String command, Repo app, FakeModel model, Object... options)
      throws Exception {
    return FakeModel.withKeys(Postern.in(directory))
        .run(
            command,
            app.url(),
            "--ref",
            "cups",
            "--description",
            "pull.md",
            "--model",
            model.settings(directory, ""),
            options);
  }

  private static Use see(String text) {
    return new Use("browser", "{'expect': {'text': '" + text + "'}}");
  }

  @Test
  void noStepIsTakenTwiceAndNoDataEntersAPatch() throws Exception {
    Repo app =
        Repo.at(directory.resolve("app"))
            .write(
                "postern.yaml",
                "start: node server.js\ncriteria: blocking\nchecks: { accessibility: off }")
            .write("cups.txt", "0 cpu\n")
            .write(
                "server.js",
                """
                const fs = require('fs');
                require('http').createServer((request, response) => {
                  if (request.method == 'POST') fs.writeFileSync('cups.txt', fs.readFileSync('cups.txt', 'utf8').replace(/\\d+/, n => +n + 1));
                  response.writeHead(200, {'Content-Type': 'text/html'}).end(`<form method=post><button>Add</button></form><p>${fs.readFileSync('cups.txt')}`);
                }).listen(process.env.PORT);
                """)
            .commit();
    app.git("branch", "cups");
    Files.writeString(
        directory.resolve("pull.md"), "- [ ] " + COUNTS + "\n- [ ] It names help@example.com");
    try (FakeModel model = new FakeModel("openai")) {
      // Where criteria block, a wrong mark is not the last word.
      model.script(TillModel.SORTING, TillModel.restated("{'id': 'item-1', 'forPerson': true}"));
      model.script(
          TillModel.checking(COUNTS),
          ADD,
          see("1 cup"),
          FakeModel.finish("unmet"),
          FakeModel.finish("met"));
      TillModel.fix(model, new Use("edit", "{'path': 'cups.txt', 'old': 'cpu', 'new': 'cup'}"));

      Shell.Result fix = run("fix", app, model, "--findings");

      assertThat(fix.exitCode()).as(fix.toString()).isZero();
      assertThat(fix.out()).contains("Part of its text is masked");
      assertThat(app.git("show", "cups:cups.txt")).isEqualTo("0 cup");

      app.git("checkout", "--quiet", "cups");
      app.write("cups.txt", "0 mug\n").commit();
      model.script(TillModel.checking(COUNTS), see("1 mug"), FakeModel.finish("met"));

      Shell.Result review = run("review", app, model);

      assertThat(review.out()).contains("met         description.1");
      assertThat(review.out()).doesNotContain("unmet");
      assertThat(model.requests.getLast()).contains("have just been taken", "Done: click");
      assertThat(model.violations).isEmpty();
    }
  }

  @Test
  void aBlockingCriterionIsLeftToAPersonOnlyOnTheModelsOwnWord() throws Exception {
    Repo app =
        Repo.at(directory.resolve("app"))
            .write("postern.yaml", "criteria: blocking\nchecks: { accessibility: off }")
            .write("index.html", "0 cpu")
            .commit();
    app.git("branch", "cups");
    Files.writeString(directory.resolve("pull.md"), "- [ ] " + COUNTS);
    try (FakeModel model = new FakeModel("openai")) {
      model.script("item-1", TillModel.restated("{'id': 'item-1', 'forPerson': true}"));
      Use baseless = FakeModel.finish("met");
      model.script(TillModel.checking(COUNTS), baseless, baseless, baseless, baseless);

      Shell.Result failing = run("review", app, model);

      assertThat(failing.exitCode()).as(failing.toString()).isEqualTo(2);
      assertThat(failing.out()).contains("The model called it met").doesNotContain("for a person");

      model.script(TillModel.checking(COUNTS), FakeModel.finish("unverified"));

      Shell.Result unable = run("review", app, model);

      assertThat(unable.exitCode()).as(unable.toString()).isZero();
      assertThat(unable.out()).contains("for a person");
    }
  }
}
