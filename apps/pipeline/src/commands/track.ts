import type { DeviceChoice } from '@slotflow/tensor';
import { loadTracker, serveJsonLines } from '@slotflow/track';

import { replaceOptionsWithFlags } from '../option-flags.js';
import { createReporter } from '../reporter.js';
import { resolveInRunDirectory } from '../run-directory.js';
import { FILES } from '../stages/files.js';
import { runPrompt } from './track-prompt.js';

interface TrackFlags {
  readonly model: string;
  readonly device?: DeviceChoice;
  readonly cacheMegabytes?: number;
  readonly idleTimeoutSeconds?: number;
  readonly maxConversations?: number;
  readonly json?: true;
}

export async function runTrackCommand({ model, json, ...options }: TrackFlags): Promise<void> {
  const tracker = await loadTracker(resolveInRunDirectory(model, FILES.model), {
    ...options,
    onNote: createReporter().status,
  });
  const { stdin, stdout } = process;
  const formatError = ({ message }: Error): string => replaceOptionsWithFlags(message);
  await (
    stdin.isTTY && !json
      ? runPrompt(tracker, stdin, stdout)
      : serveJsonLines(tracker, stdin, stdout, { formatError })
  ).finally(() => tracker.close());
}
