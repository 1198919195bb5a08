/** The components and installation paths of the native runtime on this machine. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

import { getUserCacheDirectory } from '@slotflow/core';

export const TENSORFLOW_VERSION = '2.22.1';
export const TFJS_PACKAGE = '@tensorflow/tfjs-node-gpu';
export const TFJS_VERSION = '4.22.0';
export const LIBRARIES = ['libtensorflow_cc.so.2', 'libtensorflow_framework.so.2'];
/** Peak disk usage of the set-up, for each `source`. */
export const DISK_GIGABYTES = { cpu: 3, cuda: 10, own: 1 } as const;

export interface RuntimePlan {
  readonly directory: string;
  /**
   * The directory that contains the libraries and `include/`, in the layout of TensorFlow's Python
   * package.
   */
  readonly tensorflow: string;
  /** The TensorFlow wheel set to download, or `own` for the directory in SLOTFLOW_TENSORFLOW. */
  readonly source: 'cpu' | 'cuda' | 'own';
  readonly tfjs: string;
  /** A marker file written last, whose existence means that the installation is complete. */
  readonly binding: string;
  readonly python: string;
  readonly compiler: string;
}

export function hasNvidiaDriver(): boolean {
  // The second path is the host driver's location under WSL.
  return ['/proc/driver/nvidia/version', '/usr/lib/wsl/lib/libcuda.so.1'].some(existsSync);
}

export function planRuntime(): RuntimePlan {
  const { SLOTFLOW_RUNTIME, SLOTFLOW_TENSORFLOW, PYTHON, CXX } = process.env;
  const customDirectory = SLOTFLOW_TENSORFLOW ? resolve(SLOTFLOW_TENSORFLOW) : undefined;
  const source = customDirectory ? 'own' : hasNvidiaDriver() ? 'cuda' : 'cpu';
  const library = customDirectory
    ? createHash('sha256').update(customDirectory).digest('hex').slice(0, 12)
    : TENSORFLOW_VERSION;
  const directory = resolve(
    SLOTFLOW_RUNTIME || join(getUserCacheDirectory(), 'runtime'),
    `tfjs-${TFJS_VERSION}-tf-${library}-${source}-${process.arch}`,
  );
  const tfjs = join(directory, 'node_modules', TFJS_PACKAGE);
  return {
    directory,
    tensorflow: customDirectory ?? join(directory, 'wheels', 'tensorflow'),
    source,
    tfjs,
    binding: join(tfjs, 'lib', 'napi-v8', 'tfjs_binding.node'),
    python: PYTHON || 'python3',
    compiler: CXX || 'c++',
  };
}
