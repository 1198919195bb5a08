/**
 * Generates seeded corpora of any size, whose processing cost is proportional to each dimension.
 */
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import {
  createRandom,
  type Dialog,
  dialogToJson,
  formatSlotLabel,
  getRounds,
  roundsToJson,
  type SlotName,
  type Utterance,
} from '@slotflow/core';

export interface CorpusSize {
  readonly dialogs: number;
  readonly rounds: number;
  readonly slots: number;
}

const SLOTS_PER_DOMAIN = 5;
const VALUES_PER_SLOT = 30;

/** Returns a synthetic word that is unique to the number. */
function generateWord(number: number): string {
  return [...String(number)]
    .map((digit) => 'bdfgklmnrt'[Number(digit)]! + 'aeiou'[Number(digit) % 5]!)
    .join('');
}

function getSlotName(index: number): SlotName {
  return {
    domain: generateWord(100 + Math.floor(index / SLOTS_PER_DOMAIN)),
    slot: generateWord(1000 + index),
  };
}

/**
 * Generates a dialog whose first round sets a quarter of the slots. Each later round changes one of
 * them.
 */
function generateDialog(number: number, { rounds, slots }: CorpusSize): Dialog {
  const random = createRandom('scaling', number);
  const active = random.toShuffled([...Array(slots).keys()]).slice(0, Math.ceil(slots / 4));
  const values = new Map<number, string>();
  const turns: Utterance[] = [];
  for (let round = 0; round < rounds; round++) {
    const requests = (round === 0 ? active : [random.pick(active)]).map((slot) => {
      values.set(
        slot,
        generateWord(10_000 + slot * VALUES_PER_SLOT + random.nextInt(VALUES_PER_SLOT)),
      );
      return `${values.get(slot)} for the ${getSlotName(slot).slot}`;
    });
    const state = [...values].map(([slot, value]) => ({ ...getSlotName(slot), values: [value] }));
    turns.push(
      { speaker: 'system', text: `Noted, as item ${random.nextInt(100)}. Is there anything else?` },
      { speaker: 'user', text: `Please put down ${requests.join(' and ')}.`, state },
    );
  }
  const split = number % 10 === 0 ? 'dev' : number % 10 === 1 ? 'test' : 'train';
  return { id: `dialog-${number}`, split, turns };
}

function formatCsvRows({ id, split, turns }: Dialog, columns: readonly string[]): string[] {
  return turns.map(({ speaker, text, state = [] }) => {
    const cells = new Map(state.map((entry) => [formatSlotLabel(entry), entry.values[0]]));
    return [id, split, speaker, `"${text}"`, ...columns.map((name) => cells.get(name))].join();
  });
}

/** Formats the gold states as predictions, with a fraction errorRate of incorrect values. */
function formatPredictionLine(dialog: Dialog, errorRate: number): string {
  const random = createRandom('predictions', errorRate, dialog.id);
  const rounds = getRounds(dialog).map(({ state }) => ({
    state: state!.map((entry) =>
      random.chance(errorRate) ? { ...entry, values: ['other'] } : entry,
    ),
  }));
  return `{"id":"${dialog.id}","rounds":${roundsToJson({ id: dialog.id, rounds })}}`;
}

/** Writes the dialogs as `dialogs.jsonl`, `dialogs.csv` and `utterances.jsonl`, and predictions as `a.jsonl` and `b.jsonl`. */
export async function writeCorpus(directory: string, size: CorpusSize): Promise<void> {
  const dialogs = Array.from({ length: size.dialogs }, (_, number) => generateDialog(number, size));
  const columns = Array.from({ length: size.slots }, (_, slot) =>
    formatSlotLabel(getSlotName(slot)),
  );
  const writeLines = (name: string, lines: string[]): Promise<void> =>
    writeFile(join(directory, name), `${lines.join('\n')}\n`);
  await mkdir(directory, { recursive: true });
  await writeLines('dialogs.jsonl', dialogs.map(dialogToJson));
  await writeLines('dialogs.csv', [
    ['dialog_id', 'split', 'speaker', 'text', ...columns].join(),
    ...dialogs.flatMap((dialog) => formatCsvRows(dialog, columns)),
  ]);
  await writeLines(
    'utterances.jsonl',
    dialogs.flatMap(({ id, turns }) =>
      turns.map(({ speaker, text }) => JSON.stringify({ id, speaker, text })),
    ),
  );
  await writeLines(
    'a.jsonl',
    dialogs.map((dialog) => formatPredictionLine(dialog, 0.1)),
  );
  await writeLines(
    'b.jsonl',
    dialogs.map((dialog) => formatPredictionLine(dialog, 0.05)),
  );
}
