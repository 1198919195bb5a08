import { expect, it } from 'vitest';

import { renderPage, SETTINGS_TABLES } from './settings-tables.js';

it.each(Object.keys(SETTINGS_TABLES))('has up-to-date settings tables in docs/%s', async (page) => {
  const { current, generated } = await renderPage(page);
  expect(current, 'run `npm run docs:settings`').toBe(generated);
});

it("renders a setting's default, its value in the compared recipe and its description", async () => {
  const { generated } = await renderPage('labels.md');
  expect(generated).toMatch(/^\| `tuning.rate` +\| `0.1` +\| `0.01` +\| .*learning rate/m);
  expect(generated).not.toMatch(/^\| `tuning` /m);
});
