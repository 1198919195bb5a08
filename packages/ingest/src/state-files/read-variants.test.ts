import { expect, it } from 'vitest';

import { createTempFile } from '../files.fixture.js';
import { readVariants } from './index.js';

it('reads variant lists at the top level or inside a TripPy configuration', async () => {
  const lists = '{"cheap": ["low-cost"], "__proto__": "base"}';
  const expected = new Map([
    ['cheap', ['low-cost']],
    ['__proto__', ['base']],
  ]);
  expect(await readVariants(createTempFile('variants.json', `\ufeff${lists}`))).toEqual(expected);
  expect(
    await readVariants(createTempFile('variants.json', `{"slots": [], "label_maps": ${lists}}`)),
  ).toEqual(expected);
});

it.each([
  ['["cheap"]', /holds no variant lists/],
  ['{"cheap": [{}]}', /value "cheap": expected a list of strings/],
  ['{"cheap": ["a",]}', /record 1, near line 1: the JSON is malformed/],
])('reports the error in %s', async (text, message) => {
  await expect(readVariants(createTempFile('variants.json', text))).rejects.toThrow(message);
});
