import { dialogSchema, getRounds, InputError, stateToTree, stateTreeSchema } from '@slotflow/core';
import { parseHTML } from 'linkedom';
import { expect, test } from 'vitest';

import { renderReport } from '../report/render-report.js';
import { checkCases } from './check-behavior.js';
import { formatChecks } from './format-checks.js';

const createCase = (id, text, state, split = 'test') =>
  dialogSchema.parse({
    id,
    split,
    turns: [
      { speaker: 'user', text: 'A ferry', state: { ferry: { port: 'never predicted' } } },
      { speaker: 'system', text: 'To which port?' },
      { speaker: 'user', text, state },
      { speaker: 'system', text: 'Noted' },
    ],
  });
const createPortState = (value) => ({ ferry: { port: value } });

/** Copies each utterance into the slot, and is confident unless the utterance ends in "?". */
async function predictByCopying(dialogs) {
  expect(dialogs.flatMap(({ turns }) => turns).some(({ state }) => state)).toBe(false);
  return dialogs.map((dialog) => ({
    id: dialog.id,
    rounds: getRounds(dialog).map(({ text }) => ({
      state: stateTreeSchema.parse(createPortState(text)),
      confidence: text.endsWith('?') ? 0.89 : 0.9,
    })),
  }));
}

test('scores the last round of each case by kind, regardless of its split', async () => {
  const result = await checkCases(
    [
      createCase('plain-1', 'OBAN', createPortState('Oban')),
      createCase('plain-1', 'Uig', createPortState(['Mallaig', 'Uig']), 'train'),
      createCase('off-topic-1', 'Nice hat', {}),
      createCase('off-topic-2', 'Are you real?', {}),
      createCase('single', 'Oban', createPortState('Oban')),
    ],
    predictByCopying,
  );
  expect(result).toMatchObject({ cases: 5, correct: 3, accuracy: 0.6, confidentErrorRate: 0.2 });
  expect(result.byKind).toEqual([
    { kind: 'plain', cases: 2, correct: 2, accuracy: 1, confidentErrorRate: 0 },
    { kind: 'off-topic', cases: 2, correct: 0, accuracy: 0, confidentErrorRate: 0.5 },
    { kind: 'single', cases: 1, correct: 1, accuracy: 1, confidentErrorRate: 0 },
  ]);
  expect(result.failures[0]).toMatchObject({
    id: 'off-topic-1',
    text: 'Nice hat',
    expected: stateToTree([]),
    predicted: createPortState('Nice hat'),
    confidence: 0.9,
    differences: [{ slot: 'ferry.port', expected: [], predicted: ['Nice hat'] }],
  });
});

test('returns a null confident error rate for a model without confidence', async () => {
  const predictEmptyStates = async () => [{ id: 'a-1', rounds: [{ state: [] }, { state: [] }] }];
  const result = await checkCases(
    [createCase('a-1', 'Oban', createPortState('Oban'))],
    predictEmptyStates,
  );
  expect(result).toMatchObject({ accuracy: 0, confidentErrorRate: null });
});

test.each([
  [[], 'there is no case'],
  [[createCase('a-1', 'Oban', undefined)], 'case "a-1": its last user turn has no expected state'],
  [[{ id: 'a-1', split: 'test', turns: [{ speaker: 'system', text: 'Hi' }] }], 'no user turn'],
])('rejects invalid cases (%#)', async (cases, message) => {
  const result = checkCases(cases, predictByCopying, 'cases.jsonl');
  await expect(result).rejects.toThrow(InputError);
  await expect(result).rejects.toThrow(message);
});

test('escapes user text in the terminal and the report', async () => {
  const text = '<img src=x onerror=alert(1)>\u001b[2J\nnext';
  const checks = await checkCases([createCase(`${text}-1`, text, {})], predictByCopying);
  expect(formatChecks(checks)).toContain('user: <img src=x onerror=alert(1)>\\u001b[2J\\u000anext');
  expect(formatChecks(checks)).not.toContain('\u001b');
  const { document } = parseHTML(await renderReport({ title: 'Run', evaluations: [], checks }));
  expect(document.querySelector('img')).toBeNull();
  expect([...document.querySelectorAll('#checks p.user')].at(-1).textContent).toBe(text);
  expect(document.querySelector('.checks-headline').textContent).toContain('0 of 1 case');
});

test('lists failures of every kind when there are too many for the terminal', async () => {
  const cases = Array.from({ length: 40 }, (_, index) => createCase(`common-${index}`, 'Hm', {}));
  const result = await checkCases([...cases, createCase('rare-1', 'Eh', {})], predictByCopying);
  expect(formatChecks(result)).toContain('rare-1, confidence 0.90');
  expect(formatChecks(result)).toContain('17 more failures');
});
