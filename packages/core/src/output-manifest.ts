/**
 * The output manifest lists the files that Slotflow wrote, as an output directory may also contain
 * user files.
 */
import { readFile } from 'node:fs/promises';
import { join, normalize } from 'node:path';

import { z } from 'zod';

export const OUTPUT_MANIFEST_FILE = '.slotflow-files.json';

/**
 * Returns paths relative to `directory`, or an empty list if the manifest is missing or corrupt.
 */
export async function readOutputManifest(directory: string): Promise<string[]> {
  const names: unknown = await readFile(join(directory, OUTPUT_MANIFEST_FILE), 'utf8')
    .then(JSON.parse)
    .catch(() => []);
  const { data = [] } = z.array(z.string()).safeParse(names);
  return data.filter((name) => normalize(name) === name);
}
