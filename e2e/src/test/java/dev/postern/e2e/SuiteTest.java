package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Playwright tests, run by the real Playwright in a local sandbox. */
class SuiteTest {
  private static final String KEY = "heron-wing-42";

  @TempDir Path directory;
  private Repo shop;

  @BeforeEach
  void copyTheShop() throws Exception {
    shop = Repo.at(directory.resolve("shop"));
    Path source = Shell.CHECKOUT.resolve("e2e/src/test/resources/cluster/apps/playwright");
    Shell.run(directory, "cp", "-R", source + "/.", shop.path());
    Files.writeString(directory.resolve("secrets.env"), "API_KEY=" + KEY);
  }

  private Shell.Result review(Object... options) throws Exception {
    return Postern.in(directory)
        .run(
            "review",
            shop.commit().path(),
            "--env-file",
            "secrets.env",
            "--out",
            "out",
            "--json",
            options);
  }

  private static JsonNode finding(Shell.Result result, String id) {
    return result
        .json()
        .get("findings")
        .valueStream()
        .filter(each -> each.get("id").asString().equals(id))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no " + id + " in " + result));
  }

  private static List<String> evidence(JsonNode finding) {
    return finding.path("evidence").valueStream().map(JsonNode::asString).toList();
  }

  private Path artifact(String name) {
    return directory.resolve("out/artifacts").resolve(name);
  }

  private String unzipped(String name) throws IOException {
    StringBuilder text = new StringBuilder();
    try (var zip = new ZipInputStream(Files.newInputStream(artifact(name)))) {
      while (zip.getNextEntry() != null) {
        text.append(new String(zip.readAllBytes(), UTF_8));
      }
    }
    return text.toString();
  }

  @Test
  void theProjectsSuiteRunsAtItsOwnVersion() throws Exception {
    Shell.Result result = review();

    assertThat(result.exitCode()).as(result.toString()).isEqualTo(1);
    assertThat(Postern.verdicts(result.json()))
        .as(result.toString())
        .containsEntry("home", "met")
        .containsEntry("test.signs in", "met")
        .containsEntry("test.shop › has its own version, port, setup and files", "met")
        .containsEntry("test.shop › greets by name", "unmet")
        .containsEntry("test.is flaky", "met")
        .containsEntry("test.is skipped", "unverified")
        .containsEntry("test.knows 24-gniw-noreh", "met")
        .doesNotContainKey("test.suite");
    assertThat(finding(result, "test.other-browsers").get("detail").asString())
        .endsWith("They are: firefox, edge.");
    assertThat(finding(result, "test.is flaky").get("detail").asString())
        .contains("passed on a retry", "Expected: 1");

    JsonNode failed = finding(result, "test.shop › greets by name");
    assertThat(failed.get("detail").asString()).contains("e2e/shop.spec.ts:21", "Signed in");
    assertThat(evidence(failed))
        .containsExactly("test.shop-greets-by-name.png", "test.shop-greets-by-name.zip");
    assertThat(artifact("test.shop-greets-by-name.png")).isNotEmptyFile();
    assertThat(unzipped("test.shop-greets-by-name.zip"))
        .contains("Signed in")
        .doesNotContainPattern("session-\\w{8}-");
    assertThat(artifact("start.log")).content().contains("Served ***");
  }

  @Test
  void aFileOfChecksNeedsNoPlaywrightAndReleasesNoSecret() throws Exception {
    shop.write("postern.yaml", "{ setup: '', start: node server.js, tests: e2e }");
    Files.writeString(
        directory.resolve("my checks.ts"),
        """
        import { expect, test } from '@playwright/test';
        import { readdirSync, writeFileSync } from 'node:fs';

        test.describe.configure({ retries: 0 });

        test('is confined', () => {
          expect(readdirSync(`${__dirname}/../..`).sort()).toEqual(['app', 'suite', 'workspace']);
          expect(() => writeFileSync(__filename, '')).toThrow();
        });
        test('shows the key', async ({ page }) => {
          await page.goto('/key');
          await page.getByText('Close').click();
          await expect(page.locator('p')).toHaveText('none', { timeout: 300 });
        });
        test('showed the key earlier', async ({ page }) => {
          await page.goto('/key');
          await page.goto('/');
          await expect(page.locator('h1')).toHaveText('Coffees', { timeout: 300 });
        });
        test('ends the suite', () => { process.kill(process.ppid, 'SIGKILL'); return new Promise(() => {}); });
        """);

    Shell.Result result = review("--tests", "my checks.ts");

    assertThat(Postern.verdicts(result.json()))
        .as(result.toString())
        .containsEntry("test.is confined", "met")
        .containsEntry("test.shows the key", "unmet")
        .containsEntry("test.ends the suite", "unverified")
        .containsEntry("test.suite", "unverified");
    assertThat(result.out()).doesNotContain(KEY);
    assertThat(artifact("tests.log")).content().doesNotContain(KEY).contains("is confined");
    assertThat(unzipped("test.shows-the-key.zip")).contains("Settings").doesNotContain(KEY);
    assertThat(artifact("test.shows-the-key.png")).doesNotExist();
    assertThat(artifact("test.showed-the-key-earlier.png")).isNotEmptyFile();
  }

  @Test
  void theStandardPolicyWithholdsATitleThatCodeMade() throws Exception {
    shop.write("postern.yaml", "{ setup: '', start: node server.js }");
    Files.writeString(
        directory.resolve("checks.mjs"),
        """
        import { test } from '@playwright/test';
        test('is written out', () => {});
        test(`knows ${[...process.env.API_KEY].reverse().join('')}`, () => {});
        """);

    Shell.Result result = review("--tests", "checks.mjs", "--policy", "standard");

    assertThat(result.exitCode()).as(result.toString()).isZero();
    assertThat(Postern.verdicts(result.json()).keySet())
        .filteredOn(id -> id.startsWith("test."))
        .hasSize(2)
        .contains("test.is written out")
        .anyMatch(id -> id.matches("test\\.#\\d+"));
    assertThat(result.out()).doesNotContain("gniw");
  }
}
