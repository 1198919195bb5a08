import {
  FORMAT_VERSION,
  formatFirstIssue,
  formatLimit,
  InputError,
  LIMITS,
  type Speaker,
  type State,
  type Utterance,
} from '@slotflow/core';
import { createMarker, type LabelledUtterance, type Mention } from '@slotflow/label';
import type { ConversationCache } from '@slotflow/models';
import { z } from 'zod';

const utteranceSchema = z.object({ speaker: z.enum(['user', 'system']), text: z.string() });
const savedSchema = z.object({
  formatVersion: z.int().max(FORMAT_VERSION, 'it was saved by a newer release'),
  turns: z.array(utteranceSchema),
});

/** A JSON-serializable conversation. It contains the utterance text and no model state. */
export interface SavedConversation {
  readonly formatVersion: number;
  readonly turns: readonly { readonly speaker: Speaker; readonly text: string }[];
}

function parseInput<T>(schema: z.ZodType<T>, input: unknown, remedy: string): T {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new InputError({ cause: formatFirstIssue(parsed.error), remedy });
  return parsed.data;
}

/** The complete state of one conversation. */
export class Transcript {
  readonly utterances: Utterance[] = [];
  /** The prefix of the utterances that has been tagged. */
  readonly labelled: LabelledUtterance[] = [];
  /** The previous answer's state, from which the next answer's changes are computed. */
  state: State = [];
  /**
   * After a restore, the utterance count of the round that must be decoded again to recompute
   * `state`; otherwise 0.
   */
  pendingRoundLength = 0;
  private roundCount = 0;
  private readonly computeMarks: ReturnType<typeof createMarker>;

  constructor(
    readonly cache: ConversationCache,
    sampling: boolean,
  ) {
    this.computeMarks = createMarker(sampling);
  }

  /** A rejected utterance leaves the conversation unchanged. */
  push(input: unknown): void {
    const turn = parseInput(
      utteranceSchema,
      input,
      'Pass "user" or "system" as the speaker, and a string as the text.',
    );
    if (turn.text.length > LIMITS.utteranceLength) {
      throw new InputError({
        cause: `the utterance is longer than the limit of ${formatLimit('utteranceLength')} characters`,
        remedy: 'Shorten it.',
      });
    }
    if (this.roundCount >= LIMITS.rounds) {
      throw new InputError({
        cause: `the conversation has reached the limit of ${formatLimit('rounds')} rounds`,
        remedy: 'End it, and open another.',
      });
    }
    if (turn.speaker === 'user') this.roundCount++;
    this.utterances.push(turn);
  }

  /** Appends the first unlabelled utterance to `labelled`, with `mentions` and its marks. */
  labelNextUtterance(mentions: readonly Mention[]): void {
    const turn = this.utterances[this.labelled.length]!;
    this.labelled.push({ ...turn, mentions, marks: this.computeMarks(turn.speaker, mentions) });
  }

  save(): SavedConversation {
    return { formatVersion: FORMAT_VERSION, turns: [...this.utterances] };
  }

  restore(saved: unknown): void {
    const { turns } = parseInput(
      savedSchema,
      saved,
      'Pass a saved conversation, as returned by toJSON or "save".',
    );
    for (const turn of turns) this.push(turn);
    this.pendingRoundLength = turns.findLastIndex(({ speaker }) => speaker === 'user') + 1;
  }
}
