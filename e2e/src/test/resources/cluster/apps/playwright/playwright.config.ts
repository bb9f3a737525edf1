import { defineConfig, devices } from '@playwright/test';

export default defineConfig({
  testDir: '.',
  retries: 1,
  expect: { timeout: 500 },
  globalSetup: './e2e/global.ts',
  use: { baseURL: 'http://localhost:45173', video: 'on' },
  webServer: { command: 'exit 1', port: 45173, reuseExistingServer: !process.env.CI },
  projects: [
    { name: 'setup', testMatch: /setup\.ts/ },
    { name: 'chromium', use: { ...devices['Desktop Chrome'], storageState: 'user.json' }, dependencies: ['setup'] },
    { name: 'firefox', use: { ...devices['Desktop Firefox'] }, dependencies: ['setup'] },
    { name: 'edge', use: { ...devices['Desktop Edge'], channel: 'msedge', storageState: 'user.json' }, dependencies: ['setup'] },
  ],
});
