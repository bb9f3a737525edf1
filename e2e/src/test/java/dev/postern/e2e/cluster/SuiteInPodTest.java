package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Shell;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Playwright tests in an app container, whose image has no Chromium. */
class SuiteInPodTest extends OnCluster {
  @Test
  void theProjectsSuiteGetsACopyOfChromiumThatTrustsTheProfilesAuthorities() throws Exception {
    fixture
        .copy("playwright", "shop/suite")
        .write(
            "e2e/pod.spec.ts",
            """
            import { readdirSync, writeFileSync } from 'node:fs';
            import { expect, test } from '@playwright/test';
            test('is confined', () => {
              expect(readdirSync('/postern').sort()).toEqual(['app', 'chromium', 'suite', 'workspace']);
              expect(() => writeFileSync('/postern/chromium/more', '')).toThrow();
            });
            test('reaches an allowed host', ({ page }) => page.goto('https://pay.corp.test/'));
            """)
        .commit();

    Shell.Result result = fixture.begin("shop/suite").await();

    assertThat(Postern.verdicts(result.json()))
        .as(result.toString())
        .containsEntry("test.is confined", "met")
        .containsEntry("test.reaches an allowed host", "met")
        .containsEntry("test.shop › has its own version, port, setup and files", "met")
        .containsEntry("test.shop › greets by name", "unmet");
    assertThat(result.out())
        .contains("test.shop-greets-by-name.png", "test.shop-greets-by-name.zip");
  }

  @Tag("long")
  @Test
  void aFileOfChecksRunsWhereThereIsNoNode() throws Exception {
    fixture.load("runtime-python-3.14");
    Shell.Running review =
        fixture.review(
            "company/no-node",
            """
            runtime: python-3.14
            setup: ''
            start: python -m http.server $PORT
            env: { PATH: "/opt/runtime/bin:/usr/bin:/bin" }
            tests:
              file:
                name: checks.ts
                text: |
                  import { expect, test } from '@playwright/test';
                  test('greets', async ({ page }) => {
                    expect(process.execPath).toBe('/postern/suite/node');
                    await page.goto('/');
                    await expect(page.getByRole('heading')).toHaveText('Hello');
                  });
            """);

    assertThat(Postern.verdicts(passed(review))).containsEntry("test.greets", "met");
  }
}
