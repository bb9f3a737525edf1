package dev.postern.e2e.support;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real git repository for a test. */
public record Repo(Path path) {
  /** Answers every request with this page, on PORT. */
  public static final String SERVER =
      """
      const page = () => require('fs').readFileSync('index.html');
      require('http').createServer((_, response) => response.writeHead(200, {'Content-Type': 'text/html'}).end(page())).listen(process.env.PORT);
      """;

  public static Repo at(Path path) throws Exception {
    Shell.run(Files.createDirectories(path), "git", "init", "--quiet", "--initial-branch=main");
    return new Repo(path);
  }

  /** A small application with this postern.yaml, committed. */
  public static Repo app(Path path, String settings) throws Exception {
    return at(path)
        .write("server.js", SERVER)
        .write("package.json", "{}")
        .write("index.html", "<h1>Hello</h1>")
        .write("postern.yaml", settings)
        .commit();
  }

  @CanIgnoreReturnValue
  public Repo write(String name, String content) throws IOException {
    Files.createDirectories(path.resolve(name).getParent());
    Files.writeString(path.resolve(name), content);
    return this;
  }

  @CanIgnoreReturnValue
  public Repo commit() throws Exception {
    return commit("Change");
  }

  @CanIgnoreReturnValue
  public Repo commit(String message) throws Exception {
    git("add", "--all");
    git("commit", "--quiet", "--message", message);
    return this;
  }

  @CanIgnoreReturnValue
  public String git(String... arguments) throws Exception {
    return Shell.run(
        path,
        "git",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
        arguments);
  }

  public String url() {
    return "file://" + path;
  }
}
