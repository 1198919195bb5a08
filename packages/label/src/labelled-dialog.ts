import {
  defineTable,
  type Dialog,
  int32,
  list,
  type Split,
  struct,
  type Table,
  text,
  type Utterance,
  utteranceColumns,
} from '@slotflow/core';

import type { Mention } from './tagger.js';

export interface LabelledUtterance extends Utterance {
  readonly mentions: readonly Mention[];
  /** On a user utterance, the value types that the sampling strategy marks its round with. */
  readonly marks: readonly string[];
  /**
   * Whether the utterance is one sentence of a longer utterance. Set only during prediction, and
   * never stored.
   */
  readonly isSegment?: boolean;
}

export interface LabelledDialog extends Dialog {
  readonly turns: readonly LabelledUtterance[];
}

/** The Arrow schema of labelled dialogs: that of dialogs, with mentions and marks on each turn. */
export const labelledTable: Table<LabelledDialog> = defineTable<LabelledDialog>({
  id: text(),
  split: text<Split>(),
  turns: list(
    struct<Omit<LabelledUtterance, 'isSegment'>>({
      ...utteranceColumns,
      mentions: list(
        struct<Mention>({ start: int32(), end: int32(), type: text(), value: text() }),
      ),
      marks: list(text()),
    }),
  ),
});
