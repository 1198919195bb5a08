import { createRequire } from 'node:module';

import { InputError } from '@slotflow/core';
import type * as Tfjs from '@tensorflow/tfjs-node-gpu';

import { ensureRuntime } from './install.js';
import { hasNvidiaDriver, planRuntime } from './plan.js';

export type DeviceChoice = 'auto' | 'cpu' | 'gpu';

export interface RuntimeOptions {
  /**
   * Default `auto`, which uses a GPU if one is usable. Only the first load in a process applies
   * this option.
   */
  readonly device?: DeviceChoice | undefined;
  /**
   * The intra-op thread count. Default: the core count. Only the first load in a process applies
   * this option.
   */
  readonly opThreads?: number | undefined;
  readonly onNote?: ((text: string) => void) | undefined;
}

/**
 * The subset of tfjs-node-gpu's native binding that is used. Tensors and sessions are referenced by
 * id.
 */
export interface Binding {
  readonly TF_Version: string;
  isUsingGpuDevice(): boolean;
  createTensor(shape: readonly number[], dtype: number, data: Float32Array | Int32Array): number;
  deleteTensor(id: number): void;
  tensorDataSync(id: number): Float32Array | Int32Array;
  loadSavedModel(directory: string, tags: string): number;
  deleteSavedModel(id: number): void;
  runSavedModel(
    id: number,
    inputs: number[],
    inputNames: string,
    outputNames: string,
  ): { id: number; shape: number[] }[];
}

export interface Runtime {
  readonly binding: Binding;
  readonly device: 'cpu' | 'gpu';
  readonly version: string;
}

const require = createRequire(import.meta.url);

/** Loads native TensorFlow, building it on first use. There is no JavaScript fallback. */
export async function loadRuntime({
  device,
  onNote,
  opThreads,
}: RuntimeOptions = {}): Promise<Runtime> {
  const createNoGpuError = (reason: string): InputError =>
    new InputError({
      cause: `a GPU was requested, but ${reason}`,
      remedy: 'Use `--device cpu`, or run `slotflow doctor` to see what is missing.',
    });
  if (device === 'gpu' && !hasNvidiaDriver())
    throw createNoGpuError('this machine has no NVIDIA driver');
  const plan = planRuntime();
  await ensureRuntime(plan, onNote);

  // The binding accepts no options, so TensorFlow is configured through environment variables that
  // it reads at load time.
  if (device === 'cpu') process.env.CUDA_VISIBLE_DEVICES = '-1';
  if (opThreads) process.env.TF_NUM_INTRAOP_THREADS ??= String(opThreads);
  process.env.TF_CPP_MIN_LOG_LEVEL ??= '3';
  process.env.TF_FORCE_GPU_ALLOW_GROWTH ??= 'true';
  // The BFC allocator reuses freed buffers in the next step, which avoids repeated page faults.
  process.env.TF_CPU_ALLOCATOR_USE_BFC ??= 'true';
  // oneDNN compiles and caches a kernel for each new shape, and every batch has a different shape.
  process.env.TF_ENABLE_ONEDNN_OPTS ??= '0';

  let binding: Binding;
  try {
    binding = require(plan.binding) as Binding;
  } catch (error) {
    throw new InputError({
      file: plan.directory,
      cause: `TensorFlow does not load (${(error as Error).message})`,
      remedy: 'Delete that directory, so that the runtime is rebuilt.',
    });
  }
  const isOnGpu = binding.isUsingGpuDevice();
  if (device === 'gpu' && !isOnGpu) throw createNoGpuError('TensorFlow finds no usable GPU');
  return { binding, device: isOnGpu ? 'gpu' : 'cpu', version: binding.TF_Version };
}

/** Loads the full tfjs API on the native backend. Compiled graphs need only the binding. */
export async function loadTfjs(): Promise<typeof Tfjs> {
  await loadRuntime();
  // tfjs-node calls `util.isArray` and `util.isNullOrUndefined`, which Node 23 removed.
  const util = require('node:util') as Record<string, unknown>;
  util.isArray ??= Array.isArray;
  util.isNullOrUndefined ??= (value: unknown) => value === null || value === undefined;
  const tf = require(planRuntime().tfjs) as typeof Tfjs;
  if (tf.getBackend() !== 'tensorflow') throw new Error('tfjs did not start its native backend');
  return tf;
}
