import { digestPackage, digestScripts, type StageKey } from '@slotflow/runner';

/** Packages that every stage depends on: ingest for its dialogs, and runner for sharding. */
const SHARED_PACKAGES = ['ingest', 'runner'];

/** Creates a cache key from `inputs`, this directory's code, and `packages` with dependencies. */
export function createStageKey(
  name: string,
  packages: readonly string[],
  inputs: unknown,
): StageKey {
  const codeDigests = [...SHARED_PACKAGES, ...packages].map((packageName) =>
    digestPackage(`@slotflow/${packageName}`, import.meta.url),
  );
  return { name, codeDigests: [digestScripts(import.meta.dirname), ...codeDigests], inputs };
}
