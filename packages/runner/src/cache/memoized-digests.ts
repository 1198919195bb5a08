import type { RunContext } from '../context.js';
import { digestFile } from '../digests.js';

const digestsByRun = new WeakMap<RunContext, Map<string, Promise<string>>>();

/** Hashes each of `files` at most once per `context`, for large files that several stages read. */
export function digestFilesOnce(files: readonly string[], context: RunContext): Promise<string[]> {
  const digests = digestsByRun.getOrInsertComputed(context, () => new Map());
  return Promise.all(files.map((file) => digests.getOrInsertComputed(file, digestFile)));
}
