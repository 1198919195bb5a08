/** `npm run docs:settings`: rewrites the settings tables in docs/. */
import { writeFile } from 'node:fs/promises';

import { renderPage, SETTINGS_TABLES } from './settings-tables.js';

for (const fileName of Object.keys(SETTINGS_TABLES)) {
  const { path, generated } = await renderPage(fileName);
  await writeFile(path, generated);
}
