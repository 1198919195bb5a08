import { expect, it, vi } from 'vitest';

import { dialogTable } from './dialog.js';
import { createRowSource, readAllRows, toBatches } from './rows.js';

const dialogs = Array.from({ length: 300 }, (_, index) => ({
  id: `d${index}`,
  split: 'train',
  turns: [{ speaker: 'user', text: 'Hello' }],
}));

it('converts an array to a stream that can be read repeatedly', async () => {
  const source = toBatches(dialogTable, dialogs);
  expect((await Array.fromAsync(source)).map(({ numRows }) => numRows)).toEqual([256, 44]);
  expect(await readAllRows(dialogTable, source)).toEqual(dialogs);
  expect(await Array.fromAsync(toBatches(dialogTable, []))).toEqual([]);
});

it('returns an input of the requested kind unchanged', async () => {
  const source = dialogTable.batches(dialogs);
  expect(toBatches(dialogTable, source)).toBe(source);
  expect(await readAllRows(dialogTable, dialogs)).toBe(dialogs);
});

it('loads the rows of a row source lazily, and does not encode them for readAllRows', async () => {
  const loadRows = vi.fn(async () => dialogs);
  const source = createRowSource(dialogTable, loadRows);
  expect(loadRows).not.toHaveBeenCalled();
  expect(await readAllRows(dialogTable, source)).toBe(dialogs);
  expect(await Array.fromAsync(dialogTable.rows(source))).toEqual(dialogs);
});

it('rejects when the signal is aborted', async () => {
  await expect(readAllRows(dialogTable, dialogs, AbortSignal.abort())).rejects.toThrow(/abort/);
});
