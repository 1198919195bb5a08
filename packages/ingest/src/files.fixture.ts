import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

import { dialogTable, getRounds, InputError, stateToTree } from '@slotflow/core';
import { zipSync } from 'fflate';
import { onTestFinished } from 'vitest';

import { readDialogs } from './read-dialogs.js';

/** Encodes a string as UTF-8, returns bytes unchanged, and serializes any other value as JSON. */
function toBytes(content) {
  if (content instanceof Uint8Array) return content;
  return Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));
}

/**
 * Creates a temporary directory with `files`, keyed by relative path. It is removed after the test.
 */
export function createTempDirectory(files = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'slotflow-ingest-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), toBytes(content));
  }
  return directory;
}

export const createTempFile = (name, content) =>
  join(createTempDirectory({ [name]: content }), name);

export const createZip = (files, options?) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([k, v]) => [k, toBytes(v)])), options);

export const toJsonl = (...records) =>
  records.map((record) => `${JSON.stringify(record)}\n`).join('');

export const createUserTurn = (text, state?) => ({ speaker: 'user', text, state });
export const createSystemTurn = (text) => ({ speaker: 'system', text });

export const createDialog = (id, overrides = {}) => ({
  id,
  turns: [createUserTurn('A cheap inn', { hotel: { price: 'cheap' } }), createSystemTurn('Where?')],
  ...overrides,
});

export const readAllDialogs = (paths, options = {}) =>
  Array.fromAsync(dialogTable.rows(readDialogs(paths, options)));

export const readFile = (name, content, options = {}) =>
  readAllDialogs(createTempFile(name, content), options);

export async function collectNotes(paths, options = {}) {
  const notes = [];
  await readAllDialogs(paths, { ...options, onNote: (text) => notes.push(text) });
  return notes.join('\n');
}

/** Returns the message of the InputError that `promise` must reject with. */
export async function getInputErrorMessage(promise) {
  const outcome = await promise.catch((error) => error);
  if (outcome instanceof InputError) return outcome.message;
  throw new Error('expected an InputError', { cause: outcome });
}

/** Returns each round's state as a tree, or undefined for an unlabelled round. */
export const getStates = (parsedDialog) =>
  getRounds(parsedDialog).map(({ state }) => state && stateToTree(state));

/** Returns `[slot, covered text]` for each span. */
export const getSpanTexts = ({ text, spans }) =>
  spans.map((s) => [s.slot, text.slice(s.start, s.end)]);
