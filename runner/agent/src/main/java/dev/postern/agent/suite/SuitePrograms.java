package dev.postern.agent.suite;

import dev.postern.agent.app.Pipes;
import dev.postern.document.Json;
import dev.postern.proto.TestFile;
import dev.postern.support.ShellWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Writes what runs the tests into a directory that the application can only read.
 *
 * @param driver Postern's own Playwright: its Node.js, its core and its test runner
 */
record SuitePrograms(Path directory, Path driver) {
  private static final List<String> SCRIPTS =
      List.of(
          "run.cjs",
          "job.cjs",
          "config.cjs",
          "browser.cjs",
          "shown.cjs",
          "credentials.cjs",
          "servers.cjs",
          "forward.cjs",
          "reporter.cjs",
          "trace.cjs");

  /** Returns the script to run. Playwright compiles nothing that is under node_modules. */
  Path installScripts(Map<String, ?> job) throws IOException {
    Path scripts = Files.createDirectories(module("postern-suite"));
    for (String script : SCRIPTS) {
      Pipes.install(SuitePrograms.class, script, scripts);
    }
    Files.writeString(scripts.resolve("job.json"), Json.compact(job));
    return scripts.resolve(SCRIPTS.getFirst());
  }

  /** Returns a program that starts this Chromium for any version of Playwright. */
  Path installLauncher(Path chromium) throws IOException {
    String script =
        """
        #!/bin/sh
        # Playwright before 1.49 asks for a mode that Chromium has dropped.
        for argument; do
          shift
          [ "$argument" != --headless=old ] || argument=--headless
          set -- "$@" "$argument"
        done
        exec %s "$@"
        """
            .formatted(ShellWords.quote(chromium.toString()));
    return executable(Files.writeString(directory.resolve("chromium"), script));
  }

  /** Returns the file's path, from which both of Playwright's package names can be imported. */
  Path installWithPlaywright(TestFile file) throws IOException {
    copy(driver.resolve("package"), module("playwright-core"));
    copy(driver.resolve("test"), module("playwright"));
    Path alias = Files.createDirectories(module("@playwright/test"));
    for (var each :
        Map.of(
                "package.json",
                "{\"exports\": {\"import\": \"./index.mjs\", \"default\": \"./index.js\"}}",
                "index.js",
                "module.exports = require('playwright/test');",
                "index.mjs",
                "export * from 'playwright/test'; export { default } from 'playwright/test';",
                "cli.js",
                "require('../../playwright/cli.js');")
            .entrySet()) {
      Files.writeString(alias.resolve(each.getKey()), each.getValue());
    }
    Path checks = Files.createDirectories(directory.resolve("checks"));
    return Files.writeString(checks.resolve(file.getName()), file.getText());
  }

  Path installNode() throws IOException {
    return executable(Files.copy(driver.resolve("node"), directory.resolve("node")));
  }

  private Path module(String name) {
    return directory.resolve("node_modules").resolve(name);
  }

  private static Path executable(Path file) throws IOException {
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  /** Without the modes, which may let only the installation's owner read. */
  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path target = to.resolve(from.relativize(file));
        Files.createDirectories(target.resolve("..").normalize());
        Files.write(target, Files.readAllBytes(file));
      }
    }
  }
}
