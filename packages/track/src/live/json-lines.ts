/** Serves interleaved conversations over JSON Lines. Replies are written in request order. */
import { once } from 'node:events';
import type { Writable } from 'node:stream';

import { formatFirstIssue, formatLimit, InputError, LIMITS, parseSpeaker } from '@slotflow/core';
import { z } from 'zod';

import { ConversationExpiredError } from './conversation-limits.js';
import { ConversationStore } from './conversation-store.js';
import type { LiveTracker } from './live-tracker.js';
import { splitLines } from './split-lines.js';

/** The number of pending lines at which reading pauses, which bounds memory for any input size. */
const MAX_PENDING_LINES = 1024;
const REMEDY =
  'Send {"id", "speaker", "text"} or {"id", "end": true}. The other keys are "save", "restore" and "request_id".';
const UTF8 = new TextDecoder('utf-8', { fatal: true });

// An integer above 2^53 would be rounded, and could collide with another conversation's id.
const idSchema = z.union(
  [z.string().min(1), z.int()],
  'expected a non-empty string, or an integer below 2^53',
);
const requestIdSchema = z.union(
  [z.string(), z.int(), z.null()],
  'expected a string, or an integer below 2^53',
);
/** The keys that a reply copies from its request line. An invalid value is omitted. */
const echoSchema = z.object({
  id: idSchema.optional().catch(undefined),
  request_id: requestIdSchema.optional().catch(undefined),
});
const lineSchema = z
  .strictObject({
    id: idSchema,
    request_id: requestIdSchema.optional(),
    restore: z.unknown().optional(),
    speaker: z.string().optional(),
    text: z.string().optional(),
    save: z.boolean().optional(),
    end: z.boolean().optional(),
  })
  .refine(
    (line) => (line.speaker === undefined) === (line.text === undefined),
    'an utterance needs both "speaker" and "text"',
  )
  .refine(
    (line) => line.speaker !== undefined || line.restore !== undefined || line.save || line.end,
    'the line has no utterance, "restore", "save" or "end"',
  );

function parseJson(bytes: Buffer | undefined): unknown {
  const createError = (cause: string): InputError => new InputError({ cause, remedy: REMEDY });
  if (!bytes)
    throw createError(`the line is longer than the limit of ${formatLimit('recordSize')} bytes`);
  try {
    const text = UTF8.decode(bytes).trim();
    return text ? JSON.parse(text) : undefined;
  } catch (error) {
    throw createError(`the line is not ${error instanceof SyntaxError ? 'JSON' : 'UTF-8'}`);
  }
}

export interface JsonLinesOptions {
  /** Returns the `error` text of a reply. Default: the error's message. */
  readonly formatError?: (error: InputError) => string;
}

/** Answers the lines of `input` on `output` until `input` ends. An invalid line gets an error reply. */
export async function serveJsonLines(
  tracker: LiveTracker,
  input: AsyncIterable<Buffer>,
  output: Writable,
  { formatError = ({ message }) => message }: JsonLinesOptions = {},
): Promise<void> {
  const conversations = new ConversationStore(tracker);

  /** Side effects occur before the first `await`, so they follow line order. */
  async function handleRequest(json: unknown): Promise<object | undefined> {
    const parsed = lineSchema.safeParse(json);
    if (!parsed.success)
      throw new InputError({ cause: formatFirstIssue(parsed.error), remedy: REMEDY });
    const { id, request_id, restore, speaker, text, save, end } = parsed.data;
    const role = speaker === undefined ? undefined : parseSpeaker(speaker);
    if (speaker !== undefined && !role)
      throw new InputError({ cause: 'the speaker is unknown', remedy: 'Use user or system.' });
    const needsConversation = role || save || restore !== undefined;
    const conversation = needsConversation ? conversations.getOrOpen(id, restore) : undefined;
    const results = Promise.all([
      role && conversation!.add(role, text!),
      // `toJSON` can throw, and the promise from `add` must still be handled.
      save ? new Promise((resolve) => resolve(conversation!.toJSON())) : undefined,
    ]);
    if (end) conversations.endConversation(id);
    const [answer, saved] = await results;
    const needsReply = answer || saved || request_id !== undefined;
    return needsReply ? { id, request_id, ...answer, saved } : undefined;
  }

  async function handleLine(
    bytes: Buffer | undefined,
    lineNumber: number,
  ): Promise<object | undefined> {
    let json: unknown;
    try {
      json = parseJson(bytes);
      return json === undefined ? undefined : await handleRequest(json);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const expired = error instanceof ConversationExpiredError || undefined;
      return {
        ...echoSchema.safeParse(json).data,
        line: lineNumber,
        error: formatError(error),
        expired,
      };
    }
  }

  let [lineCount, pendingWrite] = [0, Promise.resolve()];
  for await (const bytes of splitLines(input, LIMITS.recordSize)) {
    pendingWrite = Promise.all([handleLine(bytes, ++lineCount), pendingWrite]).then(
      async ([answer]) => {
        if (answer && !output.write(`${JSON.stringify(answer)}\n`)) await once(output, 'drain');
      },
    );
    if (lineCount % MAX_PENDING_LINES === 0) await pendingWrite;
  }
  await pendingWrite;
}
