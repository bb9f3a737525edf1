package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.postern.e2e.support.Dist;
import dev.postern.e2e.support.GeneratedApps;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Postern, installed outside the checkout, reviews real frameworks' applications with no settings.
 */
class InstalledTest {
  private static final String FALSE_REQUIREMENT =
      """
        - id: untrue
          steps:
            - goto: /
            - expect: { text: This sentence is on no page }
      """;

  @TempDir static Path directory;
  private static Postern fromTarball;

  @BeforeAll
  static void unpack() throws Exception {
    Path prefix = Files.createDirectory(directory.resolve("from tarball"));
    Dist.get().unpack(prefix);
    fromTarball =
        new Postern(
            prefix.resolve("bin/postern"), directory.resolve("home"), Map.of("JAVA_HOME", ""));
  }

  private static void meetsTheTrueAndNotTheFalse(Postern postern, Repo app, String trueRequirement)
      throws Exception {
    Path requirements =
        Files.writeString(
            app.path().resolveSibling("requirements.yaml"), trueRequirement + FALSE_REQUIREMENT);

    Shell.Result review =
        postern.run("review", app.url(), "--requirements", requirements, "--json");

    // The templates have faults of contrast, which do not block.
    assertThat(
            review
                .json()
                .get("findings")
                .valueStream()
                .filter(finding -> finding.get("blocking").asBoolean())
                .map(finding -> finding.get("verdict").asString()))
        .as(review.toString())
        .containsExactly("met", "unmet", "met", "met", "met", "met");
    assertThat(review.json().at("/findings/1/step").asInt()).isEqualTo(2);
    assertThat(review.exitCode()).isEqualTo(1);
  }

  @Test
  void vite(@TempDir Path project) throws Exception {
    meetsTheTrueAndNotTheFalse(
        fromTarball, GeneratedApps.vite(project), GeneratedApps.VITE_REQUIREMENT);
  }

  @Test
  @Tag("long")
  void next(@TempDir Path project) throws Exception {
    Repo app =
        GeneratedApps.next(project)
            // The template asks Google for its fonts. A proxy that is not there keeps that on
            // loopback.
            .write(
                "postern.yaml",
                "env: { https_proxy: 'http://127.0.0.1:9', no_proxy: '%s' }"
                    .formatted(URI.create(GeneratedApps.npmRegistry()).getHost()))
            .write(
                "app/counter/page.tsx",
                """
                "use client";
                import { useState } from "react";
                export default function Counter() {
                  const [count, setCount] = useState(0);
                  return <button onClick={() => setCount(count + 1)}>Count is {count}</button>;
                }
                """)
            .commit();

    meetsTheTrueAndNotTheFalse(
        fromTarball, app, GeneratedApps.VITE_REQUIREMENT.replace("goto: /", "goto: /counter"));
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  @Tag("long")
  void expressWithAPosternInstalledFromACloneThatIsThenDeleted(@TempDir Path project)
      throws Exception {
    assumeTrue(
        Files.exists(Shell.CHECKOUT.resolve(".git")), "the checkout is not a git repository");
    Shell.run(project, "git", "clone", "--quiet", "file://" + Shell.CHECKOUT, "clone");
    Shell.run(
        project.resolve("clone"),
        Map.of("JAVA_HOME", ""),
        "make",
        "install",
        "PREFIX=" + project.resolve("prefix"));
    Shell.run(project, "rm", "-rf", "clone");

    meetsTheTrueAndNotTheFalse(
        new Postern(project.resolve("prefix/bin/postern"), project.resolve("home"), Map.of()),
        GeneratedApps.express(project),
        """
        requirements:
          - id: welcome
            steps:
              - expect: { text: Welcome to Express }
              - request: { path: /users, status: 200, contains: respond with a resource }
        """);
  }
}
