import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { onTestFinished } from 'vitest';

/** Returns a path in a temporary directory that is removed when the test ends. */
export function createTemporaryPath(name: string): string {
  const directory = mkdtempSync(join(tmpdir(), 'slotflow-core-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return join(directory, name);
}
