/** Label Studio's JSON export: a task is a dialog, and its annotation's regions are spans. */
import { isJsonObject, type Span } from '@slotflow/core';
import { z } from 'zod';

import { parseRecord, RecordError } from '../record-error.js';
import { parseSlotColumn } from './field-names.js';
import { type DialogFormat, firstHas } from './format.js';
import { TURN_FIELDS, turnSchema } from './native.js';
import { findValueRange, type Range, SpanList } from './offsets.js';
import { idSchema } from './values.js';

const regionSchema = z.object({
  /** Paragraph indexes in `paragraphlabels`, and character offsets in `labels`. */
  start: z.coerce.number(),
  end: z.coerce.number(),
  startOffset: z.coerce.number().optional(),
  endOffset: z.coerce.number().optional(),
  text: z.string().nullish(),
  paragraphlabels: z.array(z.string()).nullish(),
  labels: z.array(z.string()).nullish(),
});

const taskSchema = z.object({
  id: idSchema.nullish(),
  data: z.looseObject({ split: z.string().nullish() }),
  annotations: z.array(
    z.object({
      was_cancelled: z.boolean().nullish(),
      ground_truth: z.boolean().nullish(),
      result: z.array(z.object({ type: z.string(), value: z.unknown().optional() })),
    }),
  ),
});

export const labelStudio: DialogFormat = {
  recognises: (sample) => isJsonObject(sample.data) && Array.isArray(sample.annotations),
  read({ value: record }, { settings, names, notes, createDefaultId }) {
    const { id, data, annotations } = parseRecord(taskSchema, record);
    const lists = Object.values(data).filter((list) => Array.isArray(list));
    const paragraphs: unknown[] | undefined =
      lists.find((list) => firstHas(list, 'author', 'text')) ??
      lists.find((list) => isJsonObject(list[0])) ??
      (typeof data.text === 'string' ? [{ speaker: 'user', text: data.text }] : undefined);
    if (!paragraphs) {
      throw new RecordError(
        'the data of the task has neither a list of paragraphs nor a text',
        'Export a project that uses Paragraphs with ParagraphLabels, or Text with Labels.',
      );
    }
    const utterances = paragraphs.map((paragraph, i) =>
      parseRecord(turnSchema, names.pickFields(paragraph, TURN_FIELDS, notes), 'data', i),
    );

    const submitted = annotations.filter((annotation) => !annotation.was_cancelled);
    if (submitted.length > 1)
      notes.incrementCount(
        'Tasks with several annotations, of which the ground truth or the last is read',
      );
    const annotation = submitted.find((candidate) => candidate.ground_truth) ?? submitted.at(-1);
    const spanLists = utterances.map(() => new SpanList(notes));
    for (const [i, { type, value }] of annotation?.result.entries() ?? []) {
      if (type !== 'paragraphlabels' && type !== 'labels') {
        notes.addListItem('Label Studio result types left out', type);
        continue;
      }
      const region = parseRecord(regionSchema, value, 'result', i, 'value');
      const index = type === 'labels' ? 0 : region.start;
      const text = utterances[index]?.text;
      if (text === undefined || (type !== 'labels' && region.end !== index)) {
        notes.incrementCount('Spans left out as they are not within one utterance');
        continue;
      }
      const declaredRange: Range = [
        region.startOffset ?? region.start,
        region.endOffset ?? region.end,
      ];
      const range = findValueRange(
        text,
        (region.text ?? text.slice(...declaredRange)).trim(),
        declaredRange,
      );
      for (const label of region[type] ?? []) {
        const slot = parseSlotColumn(label) ?? { domain: settings.defaultDomain, slot: label };
        spanLists[index]!.add(slot, declaredRange, range);
      }
    }

    const turns = utterances.flatMap(({ speaker: name, text }, i) => {
      const speaker = names.resolveSpeaker(name, notes);
      const spans: Span[] | undefined = annotation && spanLists[i]!.spans;
      return speaker ? { speaker, text, spans } : [];
    });
    return { id: id ?? createDefaultId(), split: data.split, turns };
  },
};
