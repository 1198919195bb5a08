/** The interactive terminal prompt of `slotflow track`, for one conversation. */
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';

import { escapeUnprintable, InputError, parseSpeaker } from '@slotflow/core';
import { type Answer, ConversationExpiredError, type LiveTracker } from '@slotflow/track';

import { formatColumns } from '../summary.js';

const HELP =
  'Type what the user says, or "system: ..." for a reply. /new starts again; Ctrl-D ends.';

function formatAnswer({ state, changed, evidence }: Answer): string[] {
  const flattenState = <T>(tree: Record<string, Record<string, T>>): [string, string, T][] =>
    Object.entries(tree).flatMap(([domain, slots]) =>
      Object.entries(slots).map(([slot, value]): [string, string, T] => [domain, slot, value]),
    );
  const changedSlots = new Set(flattenState(changed).map(([domain, slot]) => `${domain}.${slot}`));
  const rows = [
    ...flattenState(state).map(([domain, slot, value]) => {
      const confidence = evidence[domain]?.[slot]?.confidence;
      const name = `${domain}.${slot}`;
      const confidenceText = confidence === undefined ? '' : `${Math.floor(100 * confidence)}%`;
      return [changedSlots.has(name) ? '+' : ' ', name, value, confidenceText];
    }),
    ...flattenState(changed).flatMap(([domain, slot, value]) =>
      value === null ? [['-', `${domain}.${slot}`, '', '']] : [],
    ),
  ];
  return rows.length > 0
    ? formatColumns(rows.map((row) => row.map(escapeUnprintable)))
    : ['  (nothing yet)'];
}

/** Formats an InputError as output lines, and rethrows any other error. */
function formatPromptError(error: unknown): string[] {
  if (error instanceof ConversationExpiredError) return [`${error.problem.cause}. Type /new.`];
  if (error instanceof InputError) return [error.message];
  throw error;
}

export async function runPrompt(
  tracker: LiveTracker,
  input: Readable,
  output: Writable,
): Promise<void> {
  const terminal = createInterface({ input, output, prompt: '> ' });
  let conversation = tracker.open();
  output.write(`${HELP}\n`);
  terminal.prompt();
  for await (const line of terminal) {
    const [, name = '', rest = ''] = /^(\w+):(.*)$/.exec(line.trim()) ?? [];
    const speaker = parseSpeaker(name);
    if (line.trim() === '/new') {
      conversation.end();
      conversation = tracker.open();
    } else if (line.trim()) {
      const outputLines = await conversation
        .add(speaker ?? 'user', (speaker ? rest : line).trim())
        .then((answer) => (answer ? formatAnswer(answer) : []), formatPromptError);
      for (const text of outputLines) output.write(`${text}\n`);
    }
    output.write('> ');
  }
  output.write('\n');
}
