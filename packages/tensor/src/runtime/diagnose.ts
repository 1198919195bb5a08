import { existsSync } from 'node:fs';

import { InputError } from '@slotflow/core';

import { loadRuntime, type RuntimeOptions } from './load.js';
import { hasNvidiaDriver, planRuntime } from './plan.js';
import { type Check, checkRequirements } from './requirements.js';

export interface Diagnosis {
  readonly checks: readonly Check[];
  /** Whether this machine can train and run models, at least on the CPU. */
  readonly ready: boolean;
}

/** Checks the build requirements, builds the runtime if they are met, and loads the runtime. */
export async function diagnose({
  onNote,
}: Pick<RuntimeOptions, 'onNote'> = {}): Promise<Diagnosis> {
  const plan = planRuntime();
  const checks = checkRequirements(plan);
  if (!existsSync(plan.binding) && checks.some(({ ok }) => !ok)) return { checks, ready: false };
  try {
    const { device, version } = await loadRuntime({ onNote });
    const hasDriver = hasNvidiaDriver();
    checks.push(
      {
        name: 'TensorFlow',
        ok: true,
        detail: `${version}, native, in ${plan.directory}`,
        remedy: '',
      },
      {
        name: 'GPU',
        ok: device === 'gpu',
        detail:
          device === 'gpu'
            ? 'in use'
            : `${hasDriver ? 'TensorFlow cannot use it' : 'no NVIDIA driver'}, so the CPU is used`,
        remedy: hasDriver
          ? 'Check `nvidia-smi` and CUDA_VISIBLE_DEVICES; TF_CPP_MIN_LOG_LEVEL=0 shows TensorFlow’s reason.'
          : 'A GPU is optional. To use one, install an NVIDIA driver for CUDA 12.',
      },
    );
    return { checks, ready: true };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { cause, remedy } = error.problem;
    checks.push({ name: 'TensorFlow', ok: false, detail: cause, remedy });
    return { checks, ready: false };
  }
}
