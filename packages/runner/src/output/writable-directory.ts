/**
 * Tests write access by writing, as permission bits do not reflect quotas or virtual file systems.
 */
import { lstat, mkdtemp, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';

import { formatSystemError, hasCode, InputError } from '@slotflow/core';

import { createDiskFullHandler } from '../errors.js';

async function findExistingAncestor(path: string): Promise<string> {
  const isMissing = await lstat(path).then(
    () => false,
    (error: unknown) => hasCode(error, 'ENOENT', 'ENOTDIR'),
  );
  return isMissing && dirname(path) !== path ? findExistingAncestor(dirname(path)) : path;
}

/** Throws an InputError about `outputPath` unless `directory` is writable or can be created. */
export async function checkWritableDirectory(directory: string, outputPath: string): Promise<void> {
  const ancestor = await findExistingAncestor(directory);
  try {
    await rmdir(await mkdtemp(join(ancestor, '.slotflow-probe-'))).catch(() => undefined);
  } catch (error) {
    if (hasCode(error, 'ENOSPC', 'EDQUOT')) createDiskFullHandler(outputPath)(error);
    throw new InputError({
      file: outputPath,
      ...(hasCode(error, 'ENOTDIR')
        ? {
            cause: `${ancestor} is a file, where a directory is needed`,
            remedy: 'Move that file, or name another path with option `out`.',
          }
        : {
            cause: `nothing can be created in ${ancestor} (${formatSystemError(error)})`,
            remedy: 'Make that directory writable, or name another path with option `out`.',
          }),
    });
  }
}
