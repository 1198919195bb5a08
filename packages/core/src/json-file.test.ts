import { writeFileSync } from 'node:fs';

import { expect, it } from 'vitest';
import { z } from 'zod';

import { createTemporaryPath } from './directory.fixture.js';
import { InputError } from './errors.js';
import { FORMAT_VERSION, readJsonFile, writeJsonFile } from './json-file.js';

const readSizeFile = (file) => readJsonFile(file, z.object({ size: z.int() }), 'Write it again.');

it('round-trips a value', async () => {
  const file = createTemporaryPath('a.json');
  await writeJsonFile(file, { formatVersion: FORMAT_VERSION, size: 3 });
  expect(await readSizeFile(file)).toEqual({ size: 3 });
});

it.each([
  ['missing', undefined, /no such file\. Write it again\.$/],
  ['truncated', '{"size":', /cannot be read.*Write it again\.$/],
  ['invalid under the schema', '{"size":"big"}', /size: .*Write it again\.$/],
  ['from a newer release', `{"formatVersion":${FORMAT_VERSION + 1}}`, /Upgrade/],
])('reports the path and a remedy for a file that is %s', async (_, content, message) => {
  const file = createTemporaryPath('a.json');
  if (content) writeFileSync(file, content);
  const error = await readSizeFile(file).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(file);
  expect(error.message).toMatch(message);
});
