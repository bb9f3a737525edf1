import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';

test.describe('shop', () => {
  test('has its own version, port, setup and files', async ({ page }, info) => {
    expect(info.config.version).toBe('1.48.2');
    expect(process.env.BROWSER_VERSION).toMatch(/^\d+\./);
    await page.goto('http://localhost:45173/');
    await expect(page).toHaveURL('/');
    // Text has no width without a font.
    expect((await page.getByText('List').boundingBox())!.width).toBeGreaterThan(10);
    writeFileSync(info.outputPath('label.txt'), 'Oolong');
    await page.getByLabel('Label').setInputFiles(info.outputPath('label.txt'));
    await expect(page).toHaveTitle('Oolong', { timeout: 10_000 });
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('List').click()]);
    expect(readFileSync(await download.path(), 'utf8')).toContain('Sencha');
  });

  test('greets by name', async ({ page }) => {
    await page.goto('/account');
    await expect(page.locator('main')).toHaveText('Hello, Ada');
  });
});

test('is flaky', ({}, info) => expect(info.retry).toBe(1));

test.skip('is skipped', () => {});

test(`knows ${[...(process.env.API_KEY ?? '')].reverse().join('')}`, () => {});
