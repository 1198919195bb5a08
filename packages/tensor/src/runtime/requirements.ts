import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

import { LIBRARIES, type RuntimePlan } from './plan.js';

export interface Check {
  readonly name: string;
  readonly ok: boolean;
  /** The detected version or path, or the cause of the failure. */
  readonly detail: string;
  /** The remedy for a failed check. */
  readonly remedy: string;
}

function checkProgram(name: string, command: string, args: string[], remedy: string): Check {
  const { status, stdout } = spawnSync(command, [...args, '--version'], { encoding: 'utf8' });
  const detail =
    status === 0 ? stdout.split('\n')[0]! : `\`${[command, ...args].join(' ')}\` does not run`;
  return { name, ok: status === 0, detail, remedy };
}

/** Checks the build requirements of the runtime. A built runtime does not need them. */
export function checkRequirements(plan: RuntimePlan): Check[] {
  const missingFiles = [...LIBRARIES, 'include'].filter(
    (f) => !existsSync(join(plan.tensorflow, f)),
  );
  return [
    {
      name: 'System',
      ok: process.platform === 'linux',
      detail: `${process.platform} ${process.arch}, Node ${process.version}`,
      remedy: 'Training and prediction need Linux: use WSL 2 or a container.',
    },
    checkProgram(
      'C++ compiler',
      plan.compiler,
      [],
      'Install one (`apt-get install g++`), or set CXX to its path.',
    ),
    checkProgram('npm', 'npm', [], 'Install npm, which comes with Node, and put it on the PATH.'),
    plan.source === 'own'
      ? {
          name: 'SLOTFLOW_TENSORFLOW',
          ok: missingFiles.length === 0,
          detail:
            plan.tensorflow + (missingFiles.length > 0 ? ` lacks ${missingFiles.join(', ')}` : ''),
          remedy:
            'Set it to the `tensorflow` directory of an installed Python package, or unset it.',
        }
      : checkProgram(
          'pip',
          plan.python,
          ['-m', 'pip'],
          'Install Python with pip (`apt-get install python3-pip`), set PYTHON to its path, or set SLOTFLOW_TENSORFLOW to an installed `tensorflow` package directory.',
        ),
  ];
}
