/** The label stage's metrics and tags, for the terminal and for the report. */
import type { Split } from '@slotflow/core';

import { type LabelScores, readLabelled, readLabelScores } from './label-files.js';
import { labelledTable } from './labelled-dialog.js';
import type { SpanScores } from './span-scores.js';
import type { Mention } from './tagger.js';

export interface LabelTable {
  readonly title: string;
  /** The first row is the header. */
  readonly rows: readonly (readonly string[])[];
}

type Tag = Pick<Mention, 'start' | 'end' | 'type'>;

export interface LabelSummary {
  readonly tables: readonly LabelTable[];
  /** The first `MAX_EXAMPLES` tagged utterances of the dev split. */
  readonly examples: readonly string[];
  /** Maps an utterance's text to its tags. */
  readonly tags: ReadonlyMap<string, readonly Tag[]>;
}

const MAX_EXAMPLES = 12;
const MAX_EXAMPLE_LENGTH = 400;
const REFERENCES = {
  states: 'the values of the ontology and of each dialog’s states',
  spans: 'the corpus’s own spans',
} as const;

function formatPercent(fraction: number): string {
  return `${(100 * fraction).toFixed(1)}%`;
}

function tabulateSpanScores({ byType, ...all }: SpanScores): string[][] {
  return [
    ['type', 'precision', 'recall', 'F1', 'spans'],
    ...[...byType, { ...all, type: '(all)' }].map(({ type, precision, recall, f1, expected }) => [
      type,
      ...[precision, recall, f1].map(formatPercent),
      String(expected),
    ]),
  ];
}

export function tabulateLabelScores(scores: LabelScores, splits: readonly Split[]): LabelTable[] {
  const coverage = splits.flatMap((split) => {
    const { values = 0, found = 0 } = scores[split]?.coverage ?? {};
    return values > 0
      ? [[split, String(values), String(found), formatPercent(found / values)]]
      : [];
  });
  return [
    {
      title: 'State values found in the text',
      rows: [['split', 'values', 'found', 'share'], ...coverage],
    },
    ...splits.flatMap((split) =>
      (['states', 'spans'] as const).flatMap((reference) => {
        const spans = scores[split]?.[reference];
        const title = `Exact spans on ${split}, against ${REFERENCES[reference]}`;
        return spans?.expected ? [{ title, rows: tabulateSpanScores(spans) }] : [];
      }),
    ),
  ];
}

/**
 * Returns the label scores, the dev split's first tagged utterances, and the tags of every
 * utterance of `dialogs`.
 */
export async function summarizeLabels(
  directory: string,
  dialogs: readonly { split: Split; turns: readonly { text: string }[] }[] = [],
): Promise<LabelSummary> {
  const scores = await readLabelScores(directory);
  const requestedTexts = new Set(dialogs.flatMap(({ turns }) => turns.map(({ text }) => text)));
  const [examples, tags] = [new Set<string>(), new Map<string, Tag[]>()];
  for (const split of new Set<Split>(['dev', ...dialogs.map((dialog) => dialog.split)])) {
    for await (const { turns } of scores[split]
      ? labelledTable.rows(readLabelled(directory, split))
      : []) {
      for (const { text, mentions } of turns.filter((turn) => turn.mentions.length > 0)) {
        if (split === 'dev' && examples.size < MAX_EXAMPLES && text.length <= MAX_EXAMPLE_LENGTH)
          examples.add(text);
        if (requestedTexts.has(text) || examples.has(text))
          tags.set(
            text,
            mentions.map(({ start, end, type }) => ({ start, end, type })),
          );
      }
    }
  }
  return { tables: tabulateLabelScores(scores, ['train', 'dev']), examples: [...examples], tags };
}
