import { chromium } from '@playwright/test';

export default async () => {
  const browser = await chromium.launch({ channel: 'chrome' });
  process.env.BROWSER_VERSION = browser.version();
  await browser.close();
};
