/** Chat logs in the format of model APIs: `{messages: [{role, content}]}`. */
import { isJsonObject } from '@slotflow/core';
import { z } from 'zod';

import type { Notes } from '../notes.js';
import { parseRecord } from '../record-error.js';
import { CHAT_FIELDS, unwrapChat } from './chat-envelopes.js';
import type { NameResolver } from './field-names.js';
import type { DialogFormat } from './format.js';
import { orderUtterances, toUtterance, TURN_FIELDS, turnSchema } from './native.js';
import { idSchema } from './values.js';

const PROMPTS = 'System prompts left out (if `system` is the agent, map it in ingest.speakers)';
const TOOLS = 'Tool calls and results left out';

/** Maps each non-conversational role to the label of its counter. */
const IGNORED_ROLES = new Map([
  ['system', PROMPTS],
  ['developer', PROMPTS],
  ['tool', TOOLS],
  ['function', TOOLS],
  ['function_call', TOOLS],
  ['observation', TOOLS],
]);

/** ShareGPT's names for the assistant. */
const ASSISTANT_ROLE = /^(chat)?gpt$/i;

/** The `type` of a Responses API item that is not a message, such as `function_call_output`. */
const NON_MESSAGE_ITEM = /_call(_output)?$|^mcp_|^(reasoning|item_reference|compaction)$/;

const chatSchema = z.object({ split: z.string().nullish(), messages: z.array(z.unknown()) });

const partSchema = z.union([
  z.string().transform((text) => ({ type: 'text', text, citations: undefined })),
  z.object({
    type: z.string().nullish(),
    text: z.string().nullish(),
    citations: z.unknown().optional(),
  }),
]);

const messageSchema = turnSchema.extend({
  text: z
    .union(
      [turnSchema.shape.text, z.array(partSchema)],
      'expected content as text or a list of parts',
    )
    .nullish(),
});

export const chat: DialogFormat = {
  native: true,
  recognises: (sample, names) => unwrapChat(sample, names) !== undefined,
  read({ value }, { settings, names, notes, createDefaultId }) {
    const record = isJsonObject(value) && unwrapChat(names.resolvePaths(value), names);
    const fields = names.pickFields(record || value, CHAT_FIELDS, notes);
    const { split, messages } = parseRecord(chatSchema, fields);
    const id = parseRecord(
      idSchema,
      (fields as { dialog_id: unknown }).dialog_id ?? createDefaultId(),
      'id',
    );
    const entries = messages.flatMap((rawMessage, i) => {
      if (
        isJsonObject(rawMessage) &&
        typeof rawMessage.type === 'string' &&
        NON_MESSAGE_ITEM.test(rawMessage.type)
      ) {
        notes.incrementCount(TOOLS);
        return [];
      }
      const picked = names.pickFields(renameMessageKeys(rawMessage, names), TURN_FIELDS, notes);
      const message = parseRecord(messageSchema, picked, 'messages', i);
      const role = message.speaker.trim().toLowerCase();
      const ignoredRoleLabel = names.mapsSpeaker(role) ? undefined : IGNORED_ROLES.get(role);
      // A `system` message with a state becomes a system turn, which `checkTurns` rejects.
      if (ignoredRoleLabel && !(role === 'system' && message.state)) {
        notes.incrementCount(ignoredRoleLabel);
        return [];
      }
      const isAssistant = ASSISTANT_ROLE.test(role) && !names.mapsSpeaker(role);
      const speaker = isAssistant ? 'system' : names.resolveSpeaker(message.speaker, notes);
      if (!speaker) return [];
      if (speaker === 'user' && message.text === undefined) {
        parseRecord(z.string(), undefined, 'messages', i, 'content');
      }
      const text = getContentText(message.text, notes);
      // An image-only user message counts as a round; a tool result with the user role does not.
      const isUtterance = speaker === 'user' ? !isToolResult(message.text) : text !== '';
      if (isUtterance || message.state) {
        const utterance = toUtterance(
          speaker,
          { ...message, text },
          settings.defaultDomain,
          'messages',
          i,
        );
        return { utterance, timestamp: message.timestamp };
      }
      notes.incrementCount(
        speaker === 'user' ? TOOLS : 'Agent messages without text left out, such as tool calls',
      );
      return [];
    });
    return { id, split, turns: orderUtterances(entries, notes) };
  },
};

/** Renames ShareGPT's `from` and `value`, and Gemini's `parts`, where the usual keys are absent. */
function renameMessageKeys(message: unknown, names: NameResolver): unknown {
  if (!isJsonObject(message) || names.getLayout(message, TURN_FIELDS).fields.text) return message;
  if (['from', 'value', 'parts'].some((key) => names.mapsColumn(key))) return message;
  const { from, value, parts, ...otherFields } = message;
  if (from !== undefined && value !== undefined)
    return { role: from, content: value, ...otherFields };
  if (!Array.isArray(parts)) return message;
  const content = parts.map((part: unknown) => {
    if (!isJsonObject(part)) return part;
    if (part.functionResponse ?? part.function_response) return { type: 'tool_result' };
    return part.thought ? { type: 'thinking' } : part;
  });
  return { role: 'user', ...otherFields, content };
}

type Content = z.infer<typeof messageSchema>['text'];

function isToolResult(content: Content): boolean {
  return (
    Array.isArray(content) &&
    content.length > 0 &&
    content.every((part) => part.type === 'tool_result')
  );
}

function getContentText(content: Content, notes: Notes): string {
  if (!Array.isArray(content)) return content ?? '';
  let joinedText: string | undefined;
  let previousPart: (typeof content)[number] | undefined;
  for (const part of content) {
    if (typeof part.text !== 'string' || !/^((input_|output_)?text)?$/.test(part.type ?? '')) {
      notes.incrementCount('Content parts that are not text left out');
      previousPart = undefined;
      continue;
    }
    // A citation splits the text into parts in the middle of a sentence.
    const separator = previousPart && (previousPart.citations ?? part.citations) ? '' : '\n';
    joinedText = joinedText === undefined ? part.text : joinedText + separator + part.text;
    previousPart = part;
  }
  return joinedText ?? '';
}
