package dev.postern.e2e.bench;

import dev.postern.e2e.support.GeneratedApps;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;

/** The applications whose reviews are timed, and how the baselines install and start each. */
public enum TimedApp {
  VITE("vite-react", TimedApp.NPM, "npm run dev -- --port \"$PORT\" --strictPort"),
  NEXT("next", TimedApp.NPM, "npm run dev -- --port \"$PORT\""),
  EXPRESS("express", TimedApp.NPM, "npm run start"),
  SPRING_BOOT(
      "spring-boot",
      "mvn --quiet --batch-mode -Dmaven.test.skip package",
      "java -jar target/shop-1.0.jar --server.port=$PORT");

  private static final String NPM = "npm ci --no-audit --no-fund";

  final String stack;
  final String install;
  final String start;

  TimedApp(String stack, String install, String start) {
    this.stack = stack;
    this.install = install;
    this.start = start;
  }

  /** A file that the page is made from, and that takes a comment at its end. */
  String code() {
    return this == SPRING_BOOT ? "src/main/java/shop/Counter.java" : Stack.named(stack).file();
  }

  /**
   * Makes PARENT/app, whose lock file names {@code registry}, and returns the baselines of a copy.
   * Its postern.yaml has a requirement and nothing else.
   */
  public Baselines generate(Path parent, String registry, Path scratch) throws Exception {
    Path path = Files.createDirectories(parent).resolve("app");
    if (this == SPRING_BOOT) {
      Shell.run(parent, "cp", "-r", Benchmarks.RESOURCES.resolveSibling("speed/" + stack), path);
    } else {
      var _ = Stack.named(stack).generate(parent);
      Shell.run(
          path, "npm", "install", "--package-lock-only", "--omit-lockfile-registry-resolved=false");
    }
    Repo served =
        Repo.at(path)
            .write(
                "postern.yaml", Files.readString(Benchmarks.RESOURCES.resolve("requirements.yaml")))
            .commit();
    Shell.run(path, "cp", "-r", ".", "../copy");
    String own = GeneratedApps.npmRegistry().replaceFirst("/$", "");
    if (this != SPRING_BOOT && !registry.equals(own)) {
      String lock = Files.readString(path.resolve("package-lock.json"));
      served.write("package-lock.json", lock.replace(own, registry)).commit();
    }
    return new Baselines(new Repo(path.resolveSibling("copy")), this, scratch);
  }
}
