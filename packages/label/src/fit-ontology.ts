import {
  type Dialog,
  dialogTable,
  formatSlotLabel,
  InputError,
  type RowInput,
  toBatches,
} from '@slotflow/core';

import { Counter } from './counter.js';
import { locateValues } from './dialog-values.js';
import { isBooleanOrDontcare, type Ontology, type OntologySlot } from './ontology.js';
import { PublicWordCounter } from './public-words.js';
import { findIdentifiers } from './schema/formats.js';
import type { LabelSettings } from './settings.js';
import { SlotValueCounter } from './slot-value-counter.js';
import { inferValueTypes } from './value-types.js';

const MAX_WORD_COUNT = 2000;

/** Learns slots, values and types in one pass. Only dialogs of the train split are read. */
export async function fitOntology(
  dialogs: RowInput<Dialog>,
  { types = {}, open = {}, sensitive = {} }: Partial<LabelSettings> = {},
): Promise<Ontology> {
  const bySlot = new Map<string, SlotValueCounter>();
  const wordCounts = new Counter();
  const publicWords = new PublicWordCounter();
  for await (const dialog of dialogTable.rows(toBatches(dialogTable, dialogs))) {
    if (dialog.split !== 'train') continue;
    const { values, utterances } = locateValues(dialog);
    const words = utterances.flatMap((utterance) => utterance.words.map(({ key }) => key));
    for (const word of words) wordCounts.add(word);
    publicWords.addDialog(dialog, words);
    for (const value of values) {
      for (const [key, { entry, spelling }] of value.entries)
        bySlot.getOrInsertComputed(key, () => new SlotValueCounter(entry)).add(value, spelling);
    }
  }

  const counters = [...bySlot.keys()].sort().map((key) => bySlot.get(key)!);
  checkOverrides({ types, open, sensitive }, counters.map(formatSlotLabel));
  const inferredTypes = inferValueTypes(
    counters.map((counter) => ({ ...counter, values: counter.getNormalizedValues() })),
  );
  const formats = counters.map((counter) => counter.inferFormat());
  const slots = counters.map((counter, index): OntologySlot => {
    const label = formatSlotLabel(counter);
    const isSensitive = sensitive[label] ?? counter.isSensitive();
    // Non-sensitive slots may contain an identifier too, unless `sensitive` is false for the slot.
    const isPrivate = (value: string): boolean =>
      !isBooleanOrDontcare(value) &&
      (isSensitive || (sensitive[label] ?? findIdentifiers(value).length > 0));
    const values = counter.rankValues();
    for (const [value, dialogCount] of values)
      if (isPrivate(value)) publicWords.addPrivateValue(value, dialogCount);
    const format = formats[index];
    // An unseen number could belong to any numeric slot, so slots with the same format share a
    // type.
    const typeIndex = format ? formats.indexOf(format) : index;
    return {
      domain: counter.domain,
      slot: counter.slot,
      type: types[label] ?? inferredTypes[typeIndex]!,
      open: open[label] ?? (isSensitive || counter.isOpen()),
      values: values.filter(([value]) => !isPrivate(value)),
      sensitive: isSensitive,
      ...(format && { format }),
      verbatim: counter.isVerbatim(),
      variants: isSensitive ? [] : counter.listVariants((form) => publicWords.countDialogs(form)),
    };
  });
  return {
    types: [...new Set(slots.map(({ type }) => type))].sort(),
    slots,
    words: wordCounts
      .getRankedEntries()
      .map(([word]) => word)
      .filter((word) => /^\p{L}/u.test(word) && publicWords.isPublic(word))
      .slice(0, MAX_WORD_COUNT),
  };
}

function checkOverrides(overrides: Record<string, object>, labels: readonly string[]): void {
  for (const [setting, bySlot] of Object.entries(overrides)) {
    const unknown = Object.keys(bySlot).find((label) => !labels.includes(label));
    if (unknown === undefined) continue;
    throw new InputError({
      cause: `label.${setting} names "${unknown}", which is not a slot of the train split`,
      remedy: `Use one of: ${labels.join(', ')}.`,
    });
  }
}
