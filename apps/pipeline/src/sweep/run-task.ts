import { runPipelineCommand } from '../commands/run.js';

export type RunInput = Omit<Parameters<typeof runPipelineCommand>[0], 'out'>;

export function runTask(flags: RunInput, out: string): Promise<void> {
  return runPipelineCommand({ ...flags, out });
}
