import { runInNewContext } from 'node:vm';

import { build } from 'esbuild';
import { expect, it } from 'vitest';

import * as browserEntry from './browser.js';

const texts = ['', 'Oslo', '\ufeffMalmö 東京 🛳', 'a\ud83d', '\udef3b'];
const dialog = {
  id: 'd1',
  split: 'test',
  turns: texts.map((text) => ({ speaker: 'user', text, state: { ferry: { to: 'Malmö' } } })),
};

it.each(['@slotflow/core', '@slotflow/core/browser'])(
  'bundles %s for a browser, and runs it without the globals of Node',
  async (specifier) => {
    // The build fails on any import of a Node module.
    const { outputFiles } = await build({
      stdin: { contents: `export * from '${specifier}';`, resolveDir: import.meta.dirname },
      bundle: true,
      platform: 'browser',
      globalName: 'core',
      write: false,
    });
    const core = runInNewContext(`${outputFiles[0].text}; core`, { TextDecoder, TextEncoder });
    expect(Object.keys(core).sort()).toEqual(Object.keys(browserEntry).sort());

    const roundTripDialogs = async ({ dialogSchema, dialogTable, dialogToJson, readAllRows }) => {
      const batches = dialogTable.batches([dialogSchema.parse(dialog)]);
      return JSON.parse(dialogToJson((await readAllRows(dialogTable, batches))[0]));
    };
    const turns = dialog.turns.map((turn) => ({ ...turn, text: turn.text.toWellFormed() }));
    expect(await roundTripDialogs(core)).toEqual({ ...dialog, turns });
    expect(await roundTripDialogs(browserEntry)).toEqual({ ...dialog, turns });
  },
);
