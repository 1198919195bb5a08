/** Resolves a run's output directory to a file inside it, and leaves other paths unchanged. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';

export function resolveInRunDirectory(path: string, name: string): string {
  return existsSync(join(path, name)) ? join(path, name) : path;
}
