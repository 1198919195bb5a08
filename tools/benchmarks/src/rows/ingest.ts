import { hash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

import { dialogTable, dialogToJson } from '@slotflow/core';
import { tableFromIPC } from 'apache-arrow';

import {
  type Command,
  createSlotflowCommand,
  getReferenceScriptPath,
  measureCommand,
} from '../measure.js';
import type { Row, Side } from '../row.js';

/** Hashes the text, states, acts and spans of each dialog in a directory's Arrow files. */
async function hashDialogs(directory: string): Promise<Record<string, string>> {
  const hashes: Record<string, string> = {};
  for (const name of await readdir(directory, { recursive: true })) {
    if (!name.endsWith('.arrow')) continue;
    for (const batch of tableFromIPC(await readFile(join(directory, name))).batches) {
      for (const dialog of dialogTable.toRows(batch)) {
        hashes[`${dialog.split} ${dialog.id}`] = hash('md5', dialogToJson(dialog));
      }
    }
  }
  return hashes;
}

function createWritingSide(createCommand: (out: string) => Command): Side {
  return async (out) => ({
    ...(await measureCommand(createCommand(out))),
    getAnswer: () => hashDialogs(out),
  });
}

export function createIngestRow(title: string, corpus: string, format: string): Row {
  return {
    work: `Ingest ${title}`,
    peer: 'Hugging Face datasets',
    runs: 3,
    packages: ['datasets'],
    async prepare({ data, python }) {
      const path = join(data, corpus);
      return {
        ours: createWritingSide((out) => createSlotflowCommand('ingest', path, '--out', out)),
        peer: createWritingSide((out) => [
          python,
          getReferenceScriptPath('ingest_datasets.py'),
          format,
          path,
          out,
        ]),
      };
    },
  };
}
