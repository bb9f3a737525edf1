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
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Playwright tests, run by the real Playwright in a local sandbox. */
class SuiteTest {
  private static final String KEY = "heron-wing-42";

  private static final String BUNDLE =
      IntStream.range(1000, 4000).mapToObj(Integer::toString).collect(Collectors.joining());

  @TempDir Path directory;
  private Repo shop;

  @BeforeEach
  void copyTheShop() throws Exception {
    shop = Repo.at(directory.resolve("shop"));
    Path source = Shell.CHECKOUT.resolve("e2e/src/test/resources/cluster/apps/playwright");
    Shell.run(directory, "cp", "-R", source + "/.", shop.path());
    Files.writeString(directory.resolve("secrets.env"), "API_KEY=" + KEY + "\nBUNDLE=" + BUNDLE);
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

  /** Long, since SuiteInPodTest runs the same suite. */
  @Tag("long")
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
    assertThat(finding(result, "home").path("suppliedByBranch").asBoolean(false)).isFalse();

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
        test('quotes a long secret', () => { throw Error(`Refused: ${process.env.BUNDLE}`); });
        test.describe(() => {
          test.afterEach(({ page }) => page.goto('/'));
          test('leaves the key', async ({ page }) => {
            await page.goto('/key');
            await expect(page.locator('p')).not.toHaveText(/[0-9]/, { timeout: 300 });
          });
        });
        test('signs in', async ({ context, page }) => {
          await page.setContent('<input type=password>');
          await page.locator('input').fill(['typed', 'by', 'test'].join('-'));
          await context.addCookies([{ name: 'a', value: ['set', 'by', 'test'].join('-'), url: process.env.POSTERN_ORIGIN }]);
          expect(await context.cookies()).toEqual([]);
        });
        test('records by itself', async ({ browser }, info) => {
          const context = await browser.newContext({ recordVideo: { dir: info.outputPath() } });
          await context.tracing.start({ snapshots: true });
          await context.newPage();
          await context.tracing.stop({ path: info.outputPath('own.zip') });
          await context.close();
        });
        test('fails before Firefox', ({ playwright }) => (expect.soft(1).toBe(2), playwright.firefox.launch()));
        test('showed the key earlier', async ({ page }) => {
          await page.goto('/key');
          await page.goto('/');
          await expect(page.locator('h1')).toHaveText('Coffees', { timeout: 300 });
        });
        test.describe(() => {
          test.describe.configure({ retries: 1 });
          test('is flaky', ({}, info) => expect(info.retry).toBe(1));
        });
        test('ends the suite', () => { process.kill(process.ppid, 'SIGKILL'); return new Promise(() => {}); });
        """);

    Shell.Result result = review("--tests", "my checks.ts");

    assertThat(Postern.verdicts(result.json()))
        .as(result.toString())
        .containsEntry("test.is confined", "met")
        .containsEntry("test.shows the key", "unmet")
        .containsEntry("test.records by itself", "met")
        .containsEntry("test.fails before Firefox", "unmet")
        .containsEntry("test.ends the suite", "unverified")
        .containsEntry("test.suite", "unverified");
    JsonNode flaky = finding(result, "test.is flaky");
    assertThat(flaky.path("flaky").asBoolean(false)).isTrue();
    assertThat(flaky.path("suppliedByBranch").asBoolean(false)).isTrue();
    assertThat(result.out()).doesNotContain(KEY, BUNDLE.substring(0, 20)).contains("Refused: ***");
    assertThat(artifact("tests.log")).content().doesNotContain(KEY).contains("is confined");
    assertThat(unzipped("test.shows-the-key.zip")).contains("Settings").doesNotContain(KEY);
    assertThat(artifact("test.shows-the-key.png")).doesNotExist();
    assertThat(artifact("test.leaves-the-key.png")).doesNotExist();
    assertThat(unzipped("test.leaves-the-key.zip"))
        .contains("Received")
        .doesNotContain("heron-wing");
    assertThat(result.out() + unzipped("test.signs-in.zip"))
        .doesNotContain("typed-by-test", "set-by-test");
    assertThat(artifact("test.showed-the-key-earlier.png")).isNotEmptyFile();
  }

  @Test
  void eachProjectTestsItsOwnServer() throws Exception {
    String settings = "{ setup: npm install, start: node server.js, tests: true%s }";
    shop.write("postern.yaml", settings.formatted(""))
        .write(
            "playwright.config.ts",
            """
            export default {
              testDir: 'more',
              webServer: [
                { command: 'API_KEY=office PORT=45174 node server.js', port: 45174 },
                { command: 'npm start', port: 45173 },
              ],
              projects: [
                { name: 'office', grep: /office key/, use: { baseURL: 'http://localhost:45174', channel: 'chrome' } },
                { name: 'shop', grep: /shop's/, use: { baseURL: 'http://localhost:45173', browserName: 'chromium' } },
              ],
            };
            """)
        .write(
            "more/a.spec.ts",
            """
            import { expect, test } from '@playwright/test';
            const key = async request => (await request.get('/key')).text();
            test('office key', async ({ request }) => expect(await key(request)).toContain('<b>off'));
            test("shop's key", async ({ request }) => expect(await key(request)).toContain('<b>her'));
            """);

    assertThat(finding(review(), "test.suite").get("detail").asString()).endsWith("45174, 45173");

    shop.write("postern.yaml", settings.formatted(", port: 45173"));
    Shell.Result result = review();
    assertThat(Postern.verdicts(result.json()))
        .as(result.toString())
        .containsEntry("test.office key", "met")
        .containsEntry("test.shop's key", "met");
  }

  @Tag("long")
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

  @Tag("long")
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          e2e                       | e2e/a.spec.ts        | test.only('a', () => {})                      | 1 | marked with .only
          e2e                       | e2e/a.spec.ts        | test('a', () => {                             | 1 | SyntaxError
          e2e                       | e2e/global.ts        | export default () => { throw Error('No tea') } | 1 | No tea
          e2e                       | playwright.config.ts | throw Error('No tea')                         | 2 | No tea
          absent                    | e2e/a.spec.ts        |                                               | 2 | not in the repository. absent
          more                      | more/a.spec.ts       |                                               | 2 | No test for Chromium
          [e2e/login.setup.ts, more] | more/a.spec.ts      |                                               | 2 | has no test for Chromium. more
          true                      | playwright.config.ts | export default { projects: [{ use: { browserName: 'webkit' } }] } | 2 | No test for Chromium
          [e2e, more]               | more/playwright.config.js |                                          | 2 | more than one Playwright configuration
          {paths: more, timeout: 9s} | more/a.spec.ts      | test('a', () => new Promise(() => {}))        | 2 | time limit
          more                      | more/a.spec.ts       | for (let n = 0; n < 1001; n++) test(`${n}`, () => {}) | 2 | limit of 1000 tests
          more                      | more/a.spec.ts       | test.skip('a', () => {})                      | 2 | Every test was skipped
          more                      | more/a.spec.ts       | test('a', ({ page }) => page.goto('/crash').catch(() => page.waitForTimeout(500))) | 1 | exit code was 3
          e2e                       | package.json         |                                               | 2 | no @playwright/test installed
          """)
  void aSuiteThatDoesNotRunWholeIsNoPass(
      String tests, String file, String code, int exitCode, String reason) throws Exception {
    shop.write(
            "postern.yaml", "{ setup: npm install, start: node server.js, tests: " + tests + " }")
        .write(
            file,
            file.endsWith(".json")
                ? "{\"type\": \"module\"}"
                : "import { test } from '@playwright/test';\n" + Objects.toString(code, ""));

    Shell.Result result = review();

    assertThat(finding(result, "test.suite").get("detail").asString()).contains(reason);
    assertThat(result.exitCode()).as(result.toString()).isEqualTo(exitCode);
  }

  @Tag("long")
  @Test
  void aSecondServerIsStartedAndARemoteAddressIsReplaced() throws Exception {
    shop.write("postern.yaml", "{ setup: npm install, start: node server.js, tests: true }")
        .write(
            "playwright.config.ts",
            """
            export default {
              testDir: 'more',
              use: { baseURL: 'https://staging.invalid/account' },
              webServer: [
                { command: 'node server.js', port: 45173 },
                { command: 'PORT=${PORT:-45174} node server.js', port: 45174 },
              ],
            };
            """)
        .write(
            "more/a.spec.ts",
            """
            import { expect, test } from '@playwright/test';
            test('reaches both', async ({ baseURL, request }) => {
              expect(baseURL).toBe(`${process.env.POSTERN_ORIGIN}/account`);
              for (const port of [45173, 45174]) await expect(await request.get(`http://localhost:${port}`)).toBeOK();
            });
            test('needs Firefox', ({ playwright }) => playwright.firefox.launch());
            test.fail('is a known bug', () => expect(1).toBe(2));
            test('looks different', async ({ page }, info) => {
              await page.screenshot({ path: info.snapshotPath('blank.png') });
              await page.goto('/');
              await expect(page).toHaveScreenshot('blank.png');
            });
            test('has no snapshot', () => expect('tea').toMatchSnapshot());
            """);

    Shell.Result result = review();

    assertThat(Postern.verdicts(result.json()))
        .as(result.toString())
        .containsEntry("test.reaches both", "met")
        .containsEntry("test.needs Firefox", "unverified")
        .containsEntry("test.is a known bug", "met")
        .containsEntry("test.has no snapshot", "unmet")
        .doesNotContainKey("test.suite");
    assertThat(artifact("test.looks-different-diff.png")).isNotEmptyFile();
  }

  @Tag("long")
  @Test
  void aPolicyThatCoversElementsGetsOnlyVerdicts() throws Exception {
    Files.writeString(
        directory.resolve("policy.conf"),
        "findings = redacted, cover = [main], rules = [{ name = all, when = \"true\", action = allow }]");

    Shell.Result result = review("--policy", "policy.conf");

    JsonNode failed = finding(result, "test.shop › greets by name");
    assertThat(failed.get("verdict").asString()).isEqualTo("unmet");
    assertThat(evidence(failed)).isEmpty();
    assertThat(result.out()).doesNotContain("Signed in", "tests.log");
  }
}
