import { expect, it } from 'vitest';

import { parseYaml } from './yaml.js';

it.each([
  ['seeds: [1', 'not valid YAML'],
  [Buffer.from('data: [café]', 'latin1'), 'not UTF-8'],
])('rejects invalid input %#, and names the file', (text, cause) => {
  expect(() => parseYaml(text, 'grid.yaml')).toThrow(new RegExp(`grid.yaml: .*${cause}`));
});
