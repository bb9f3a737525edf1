package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.BuggyShop;
import dev.postern.e2e.support.McpClient;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** "postern mcp" on this machine. The cluster's McpInPodTest has it through a gateway. */
class McpTest {
  @Test
  void aClientReviewsMendsABrokenStartAndLeavesNothingBehind(@TempDir Path directory)
      throws Exception {
    Repo app = BuggyShop.at(directory.resolve("app"), BuggyShop.SETTINGS);
    try (McpClient client = new McpClient(Postern.in(directory))) {
      assertThat(client.tools())
          .contains(
              "review", "open_session", "browser", "snapshot", "edit", "fix", "close_session");
      assertThat(client.call("review", "'sorce': 'app', 'source': 'app'"))
          .startsWith("error:")
          .contains("did you mean \"source\"");
      String review =
          client.call(
              "review",
              "'source': 'app', 'settings': {'requirements': [{'id': 'sum', 'steps': [{'click': {'text': 'Add two'}}, {'expect': {'text': 'Total: 12'}}]}, {'id': 'words', 'text': 'It looks good'}]}");
      assertThat(review).contains("unmet       sum", "this runner has no model", "sum-unmet.png");
      assertThat(
              client.call(
                  "artifact", "'id': '%s', 'name': 'sum-unmet.png'", McpClient.idIn(review)))
          .isEqualTo("image image/png");

      app.write("server.js", "oops;\n" + Files.readString(app.path().resolve("server.js")))
          .commit();
      String opened = client.call("open_session", "'source': 'app', 'ref': 'main'");
      assertThat(opened).contains("did not start");
      String session = "'session': '" + McpClient.idIn(opened) + "'";
      assertThat(client.call("log", session)).contains("oops is not defined");
      client.call("edit", session + ", 'path': 'server.js', 'old': 'oops;', 'new': ''");
      client.call("restart", session);
      assertThat(client.call("snapshot", session)).contains("Oolong");
      assertThat(client.call("fix", session)).contains("the total is wrong", "failed");
      client.call("edit", session + ", 'path': 'total.js', 'old': '+', 'new': '*'");
      assertThat(client.call("fix", session)).contains("Pushed " + app.git("rev-parse", "main"));
      assertThat(app.path().resolve("total.js")).content().contains("count * price");
    }
    Shell.eventually()
        .untilAsserted(() -> assertThat(Shell.processesWith(directory.toString())).isEmpty());
  }
}
