import { formatSystemError, getCacheDirectory, hasCode, InputError } from '@slotflow/core';

/** A failure of the environment and not of the input: a full disk, a Slurm error or a failed task. */
export class ExecutionError extends Error {}

/** Returns a `catch` handler that adds `directory` to disk-full errors, which lack a path. */
export function createDiskFullHandler(directory: string): (error: unknown) => never {
  return (error) => {
    if (!hasCode(error, 'ENOSPC', 'EDQUOT', 'EFBIG')) throw error;
    const hint =
      directory === getCacheDirectory()
        ? ', as `slotflow cache prune` does,'
        : ' on that file system,';
    throw new ExecutionError(
      `${directory}: there is no space to write (${formatSystemError(error)}). Free space${hint} and repeat the command.`,
    );
  };
}

/** The cache directory cannot be written, for a reason other than free space. */
export class ReadOnlyCacheError extends InputError {
  constructor(error: unknown) {
    super({
      file: getCacheDirectory(),
      cause: `the cache cannot be written (${formatSystemError(error)})`,
      remedy: 'Set SLOTFLOW_CACHE to a writable directory.',
    });
  }
}

/** Rethrows a cache write error, as a ReadOnlyCacheError or a disk-full error where applicable. */
export function throwCacheError(error: unknown): never {
  if (hasCode(error, 'EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EEXIST', 'ENOENT'))
    throw new ReadOnlyCacheError(error);
  return createDiskFullHandler(getCacheDirectory())(error);
}
