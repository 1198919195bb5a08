/** Finds the message list in the request and response envelopes of model APIs and chat datasets. */
import { isJsonObject } from '@slotflow/core';

import type { NameResolver } from './field-names.js';
import type { Fields } from './format.js';
import { ROW_FIELDS } from './native-rows.js';

export const CHAT_FIELDS = ['dialog_id', 'split', 'messages'] as const;

/** Keys under which batch files and request logs store the request. */
const REQUEST_KEYS = ['body', 'params', 'request'];
/** ShareGPT's, the Responses API's and Gemini's names for the message list. */
const LIST_KEYS = ['conversations', 'conversation', 'input', 'contents'];

/**
 * Returns `record` with a `messages` field that ends with any logged reply, or undefined if it is
 * not a chat log.
 */
export function unwrapChat(record: Fields, names: NameResolver): Fields | undefined {
  const { fields } = names.getLayout(record, CHAT_FIELDS);
  // A table row may have an unrelated `input` or `request` column.
  if (!fields.messages && isTableRow(record, names)) return undefined;
  const request = findMessages(record, fields.messages);
  if (!request) return undefined;
  const { key, messages } = request;
  const replies = findReplies(record);
  const idKey = fields.dialog_id ?? 'custom_id';
  if (key === fields.messages && replies.length === 0 && fields.dialog_id) return record;
  const usedKeys = [key, idKey, ...(replies.length > 0 ? ['response', 'choices', 'output'] : [])];
  return {
    ...Object.fromEntries(Object.entries(record).filter(([name]) => !usedKeys.includes(name))),
    [fields.dialog_id ?? 'dialog_id']: record[idKey],
    [fields.messages ?? 'messages']: Array.isArray(messages)
      ? [...(messages as unknown[]), ...replies]
      : messages,
  };
}

function isTableRow(record: Fields, names: NameResolver): boolean {
  const { fields } = names.getLayout(record, ROW_FIELDS);
  return Boolean((fields.speaker && fields.text) || fields.user_text);
}

function findMessages(
  record: Fields,
  messagesKey: string | undefined,
): { key: string; messages: unknown } | undefined {
  if (messagesKey) return { key: messagesKey, messages: record[messagesKey] };
  const key = LIST_KEYS.find((name) => isMessageList(record[name]));
  if (key) return { key, messages: record[key] };
  if (typeof record.input === 'string' && typeof record.model === 'string')
    return { key: 'input', messages: [{ role: 'user', content: record.input }] };
  for (const name of REQUEST_KEYS) {
    const request = record[name];
    if (!isJsonObject(request)) continue;
    const found = findMessages(request, 'messages' in request ? 'messages' : undefined);
    if (found) return { key: name, messages: found.messages };
  }
  return undefined;
}

function isMessageList(value: unknown): value is unknown[] {
  return Array.isArray(value) && isJsonObject(value[0]);
}

function findReplies(record: Fields): unknown[] {
  const envelope = isJsonObject(record.response) ? record.response : record;
  const response = envelope !== record && isJsonObject(envelope.body) ? envelope.body : envelope;
  if (isMessageList(response.output)) return response.output;
  if (typeof response.output === 'string' && typeof record.input === 'string')
    return [{ role: 'assistant', content: response.output }];
  const choice: unknown = Array.isArray(response.choices) ? response.choices[0] : undefined;
  if (isJsonObject(choice) && isJsonObject(choice.message)) return [choice.message];
  return response !== record && response.role === 'assistant' ? [response] : [];
}
