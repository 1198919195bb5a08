import { join } from 'node:path';

import { describe, expect, it } from 'vitest';

import {
  collectNotes,
  createDialog,
  createTempDirectory,
  createTempFile,
  createUserTurn,
  getInputErrorMessage,
  getStates,
  readAllDialogs,
  readFile,
  toJsonl,
} from './files.fixture.js';
import { readDialogs } from './read-dialogs.js';

const createNumberedJsonl = (count, getOverrides = (i) => ({ n: i })) =>
  Array.from({ length: count }, (_, i) =>
    toJsonl(createDialog(`d${i}`, { turns: [createUserTurn(`Inn ${i}`, {})], ...getOverrides(i) })),
  ).join('');
const getSplits = (dialogs) => dialogs.map((parsedDialog) => parsedDialog.split);

describe('splits', () => {
  it('come from the setting, then the record, then the file name, then the directory name', async () => {
    const directory = createTempDirectory({
      'train/a_val.jsonl': toJsonl(createDialog('a', { split: 'Test' }), createDialog('b')),
      'train/contest.jsonl': toJsonl(createDialog('c')),
    });
    expect(getSplits(await readAllDialogs(directory))).toEqual(['train', 'test', 'dev']);
    expect(getSplits(await readAllDialogs(directory, { asSplit: 'dev' }))).toEqual([
      'dev',
      'dev',
      'dev',
    ]);
    expect(
      (await readAllDialogs(directory, { split: 'test' })).map((parsedDialog) => parsedDialog.id),
    ).toEqual(['a']);
  });

  it('are otherwise assigned 80/10/10 by a stable hash', async () => {
    const splits = getSplits(await readFile('logs.jsonl', createNumberedJsonl(1000)));
    const countSplit = (split) => splits.filter((actualSplit) => actualSplit === split).length;
    expect(['train', 'dev', 'test'].map(countSplit)).toMatchInlineSnapshot(`
      [
        815,
        88,
        97,
      ]
    `);
  });

  it('keep duplicates in the split of their first copy, and move no other dialog', async () => {
    const text = createNumberedJsonl(400, (i) => ({
      turns: [createUserTurn(i < 200 ? `Inn ${i}` : ` inn  ${i - 200}!`, {})],
    }));
    const dialogs = await readFile('logs.jsonl', text);
    const expected = getSplits(await readFile('logs.jsonl', createNumberedJsonl(200)));
    expect(new Set(expected).size).toBe(3);
    expect(getSplits(dialogs)).toEqual([...expected, ...expected]);
  });

  it('keep dialogs with the same splitBy value together', async () => {
    const text = createNumberedJsonl(200, (i) => ({ meta: { customer: i % 20 } }));
    const splits = getSplits(await readFile('logs.jsonl', text, { splitBy: 'meta.customer' }));
    expect(new Set(splits).size).toBeGreaterThan(1);
    expect(splits.slice(20)).toEqual(splits.slice(0, -20));
    expect(await getInputErrorMessage(readFile('logs.jsonl', text, { splitBy: 'shop' }))).toContain(
      'no "shop"',
    );
  });

  it('must be declared for every dialog or none, even when invalid records are skipped', async () => {
    const text = toJsonl(createDialog('a', { split: 'dev' }), createDialog('b'));
    expect(await getInputErrorMessage(readFile('logs.jsonl', text, { skipInvalid: true }))).toMatch(
      /line 2: this dialog has no split.*line 1 has one/,
    );
  });
});

describe('ids', () => {
  const createSources = () =>
    createTempDirectory({
      'web.jsonl': toJsonl(createDialog('a')),
      'app.jsonl': toJsonl(createDialog('a'), createDialog('b')),
    });

  it('are prefixed with the source name if two sources collide', async () => {
    const root = createSources();
    const dialogs = await readAllDialogs([join(root, 'web.jsonl'), join(root, 'app.jsonl')]);
    expect(dialogs.map((parsedDialog) => parsedDialog.id)).toEqual(['a', 'app:a', 'b']);
  });

  it('may not repeat across the files of one source', async () => {
    expect(await getInputErrorMessage(readAllDialogs(createSources()))).toMatch(
      /web.jsonl, line 1.*in app.jsonl has it/,
    );
  });

  it('are detected as duplicates after 5,000 other ids', async () => {
    expect(
      await getInputErrorMessage(
        readFile('logs.jsonl', createNumberedJsonl(5000) + createNumberedJsonl(1)),
      ),
    ).toContain('line 5001');
  });
});

describe('a file that records only changes', () => {
  const text = toJsonl({
    id: 'a',
    turns: [
      createUserTurn('x', { h: { p: '1' } }),
      createUserTurn('?'),
      createUserTurn('y', { h: { a: '2' } }),
    ],
  });

  it('is rejected unless `states` is set', async () => {
    expect(await getInputErrorMessage(readFile('logs.jsonl', text))).toMatch(
      /--states changes.*--states full/,
    );
    expect(getStates((await readFile('logs.jsonl', text, { states: 'full' }))[0])[2]).toEqual({
      h: { a: '2' },
    });
  });

  it('yields full states with `states: changes`', async () => {
    const [parsedDialog] = await readFile('logs.jsonl', text, { states: 'changes' });
    expect(getStates(parsedDialog)).toEqual([
      { h: { p: '1' } },
      undefined,
      { h: { p: '1', a: '2' } },
    ]);
  });
});

describe('domains', () => {
  const createDomainDialog = (id, state) => ({ id, turns: [createUserTurn('x', state)] });
  const [inn, cab] = [{ inn: { a: '1' } }, { cab: { b: '2' } }];
  const text = toJsonl(
    createDomainDialog('a', inn),
    createDomainDialog('b', cab),
    createDomainDialog('c', { ...inn, ...cab }),
  );

  it('drops some dialogs and trims others, and counts both', async () => {
    const path = createTempFile('logs.jsonl', text);
    expect((await readAllDialogs(path, { domains: ['Inn'] })).map(getStates)).toEqual([
      [inn],
      [inn],
    ]);
    expect(await collectNotes(path, { domains: ['inn'] })).toContain(
      'dropped 1 dialogs and trimmed the states of 1',
    );
  });

  it('rejects an unknown domain, and lists the available domains', async () => {
    expect(
      await getInputErrorMessage(readFile('logs.jsonl', text, { domains: ['inn', 'bus'] })),
    ).toMatch(/"bus".*Choose from cab, inn/);
  });
});

describe('the stream', () => {
  it('yields the first batch after reading under 10% of the file', async () => {
    let fraction = 0;
    const source = readDialogs(createTempFile('logs.jsonl', createNumberedJsonl(20_000)), {
      onProgress: (done, total) => (fraction = done / total),
    });
    const { value } = await source[Symbol.asyncIterator]().next();
    await new Promise((resolve) => setTimeout(resolve, 50));
    expect(value.numRows).toBe(256);
    expect(fraction).toBeLessThan(0.1);
  });

  it('can be read again, from a cursor', async () => {
    const source = readDialogs(createTempFile('logs.jsonl', createNumberedJsonl(300)));
    expect(await Array.fromAsync(source)).toHaveLength(2);
    expect(
      (await Array.fromAsync(source.open({ cursor: 1 }))).map((batch) => batch.numRows),
    ).toEqual([44]);
  });

  it('stops at the abort signal, even while no dialog is selected', async () => {
    const controller = new AbortController();
    const options = { asSplit: 'train', split: 'test', onProgress: () => controller.abort() };
    const source = readDialogs(createTempFile('logs.jsonl', createNumberedJsonl(3000)), options);
    await expect(Array.fromAsync(source.open({ signal: controller.signal }))).rejects.toMatchObject(
      {
        name: 'AbortError',
      },
    );
  });

  it('rejects an unknown setting', () => {
    expect(() => readDialogs('x', { domain: ['inn'] })).toThrow(/"domain".*domains/);
  });
});
