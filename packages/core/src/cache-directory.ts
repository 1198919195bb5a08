import { resolve } from 'node:path';

import envPaths from 'env-paths';

/** Returns the user's default cache directory for Slotflow, ignoring `SLOTFLOW_CACHE`. */
export function getUserCacheDirectory(): string {
  return envPaths('slotflow', { suffix: '' }).cache;
}

/**
 * Resolves `parts` in the cache of stage outputs, checkpoints and corpora: `SLOTFLOW_CACHE` if set.
 */
export function getCacheDirectory(...parts: string[]): string {
  return resolve(process.env.SLOTFLOW_CACHE || getUserCacheDirectory(), ...parts);
}
