import type { Random } from '@slotflow/core';
import type { Ontology } from '@slotflow/label';

import type { DialogWindow } from './dialog-window.js';
import { packSubwords } from './pack-subwords.js';
import { type PackedTensor, toVectorTensors } from './packed-batch.js';
import { computePrefixEnds } from './pce.js';
import type { SubwordTokenizer } from './subwords.js';
import { encodeCharNgrams, UNKNOWN } from './tokenizer.js';

export interface WordMasking {
  readonly fraction: number;
  createWindowRandom(window: DialogWindow): Random;
}

export interface InputOptions {
  readonly masking?: WordMasking | undefined;
  /** Adds the subword inputs of a pretrained encoder. */
  readonly subwords?: SubwordTokenizer | undefined;
}

/**
 * Packs a tracker's inputs: the tokens of all `windows`, concatenated without padding. No gold
 * label is read. Every token has:
 * - `window`, and within that window its `utterance` and its `prefixEnd`, which is the PCE mask;
 * - `turn`: its round's row in `marks`, of shape `[turns, types]`.
 * Tokens that are not yet encoded (all tokens, except in live tracking) also have:
 * - `token`, `form` (its row in the batch's spellings) and `speaker` (0 user, 1 system);
 * - `mention`: 0 outside a mention, 1 + 2 × type at its first token, and 2 + 2 × type after that;
 * - `before` and `after`: the rows of the adjacent tokens, wrapping around within the utterance.
 * `roundToken` contains the index of the user marker of each round to predict.
 */
export function packInputs(
  windows: readonly DialogWindow[],
  { types }: Ontology,
  { masking, subwords }: InputOptions = {},
): PackedTensor[] {
  const createList = (): number[] => [];
  const columns = {
    token: createList(),
    form: createList(),
    speaker: createList(),
    mention: createList(),
    window: createList(),
    utterance: createList(),
    before: createList(),
    after: createList(),
    turn: createList(),
    roundToken: createList(),
  };
  const prefixEnd = createList();
  const forms = new Map<string, number>();
  const shuffledForms = new Map<number, string>();
  const roundMarks: (readonly string[])[] = [];

  windows.forEach((window, windowIndex) => {
    const random = masking?.createWindowRandom(window);
    const base = columns.window.length;
    for (const end of computePrefixEnds(window.utterances.map(({ tokens }) => tokens.length)))
      prefixEnd.push(end);
    for (const round of window.rounds)
      columns.roundToken.push(base + window.utterances[round.utterance]!.offset);
    window.utterances.forEach(({ turn, tokens }, utterance) => {
      const row = columns.token.length;
      let mentionIndex = 0;
      tokens.forEach(({ id, key, start, end }, tokenIndex) => {
        columns.window.push(windowIndex);
        columns.utterance.push(utterance);
        columns.turn.push(roundMarks.length);
        if (utterance < (window.encoded ?? 0)) return;
        while (mentionIndex < turn.mentions.length && turn.mentions[mentionIndex]!.end <= start)
          mentionIndex++;
        const mention = turn.mentions[mentionIndex];
        const type = mention && mention.start < end ? types.indexOf(mention.type) : -1;
        const isMasked = tokenIndex > 0 && random?.chance(masking!.fraction);
        // Half of the masked words are also shuffled, or the model would classify every unknown
        // word as a name.
        const form = isMasked && random!.chance(0.5) ? random!.toShuffled([...key]).join('') : key;
        if (form !== key) shuffledForms.set(row + tokenIndex, form);
        let formRow = forms.get(form);
        if (formRow === undefined) forms.set(form, (formRow = forms.size));
        columns.token.push(isMasked ? UNKNOWN : id);
        columns.form.push(formRow);
        columns.speaker.push(turn.speaker === 'user' ? 0 : 1);
        columns.mention.push(type < 0 ? 0 : 1 + 2 * type + (start > mention!.start ? 1 : 0));
        columns.before.push(row + ((tokenIndex + tokens.length - 1) % tokens.length));
        columns.after.push(row + ((tokenIndex + 1) % tokens.length));
      });
      if (turn.speaker === 'user') roundMarks.push(turn.marks);
    });
  });

  const marks = new Float32Array(roundMarks.length * types.length);
  roundMarks.forEach((names, turn) => {
    for (const type of names.map((name) => types.indexOf(name))) {
      if (type >= 0) marks[turn * types.length + type] = 1;
    }
  });
  return [
    ...toVectorTensors({
      ...columns,
      prefixEnd,
      ...encodeCharNgrams([...forms.keys()].map((key) => [key])),
    }),
    { name: 'marks', shape: [roundMarks.length, types.length], floats: marks },
    ...(subwords ? packSubwords(windows, subwords, shuffledForms) : []),
  ];
}
