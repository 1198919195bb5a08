import { dialogTable, LIMITS, predictionTable, stateToTree } from '@slotflow/core';
import * as fc from 'fast-check';
import { afterAll, expect, it, onTestFinished } from 'vitest';

import { untrainedModel } from '../model.fixture.js';
import { loadModel } from '../model.js';
import { predictDialogs } from '../predict-dialogs.js';
import { createAnswer } from './answer.js';
import { loadTracker } from './live-tracker.js';

const [tracker, uncachedTracker] = [
  await loadTracker(untrainedModel),
  await loadTracker(untrainedModel, { cacheMegabytes: 0 }),
];
const model = await loadModel(untrainedModel);
afterAll(() => Promise.all([tracker.close(), uncachedTracker.close(), model.session.close()]));

const turnArbitrary = fc.record({
  speaker: fc.constantFrom('user', 'system'),
  text: fc
    .array(fc.constantFrom('small', 'large', 'tea', 'no', 'Größe', '茶', '🙂'), { maxLength: 10 })
    .map((words) => words.join(' ')),
});
const turnListsArbitrary = fc.array(fc.array(turnArbitrary, { maxLength: 12 }), {
  minLength: 1,
  maxLength: 4,
});

async function predictBatchStates(turnLists) {
  const dialogs = turnLists.map((turns, id) => ({ id: `${id}`, split: 'test', turns }));
  const predicted = await Array.fromAsync(
    predictionTable.rows(predictDialogs(dialogTable.batches(dialogs), model)),
  );
  return predicted.map(({ rounds }) => rounds.map(({ state }) => stateToTree(state)));
}

const getStates = (answers) => answers.filter(Boolean).map(({ state }) => state);

it('matches batch prediction for interleaved conversations, with or without a cache', async () => {
  const distinctStates = new Set();
  const property = fc.asyncProperty(
    turnListsArbitrary,
    fc.constantFrom(tracker, uncachedTracker),
    async (turnLists, liveTracker) => {
      const answers = await Promise.all(
        turnLists.map((turns) => {
          const conversation = liveTracker.open();
          return Promise.all(turns.map(({ speaker, text }) => conversation.add(speaker, text)));
        }),
      );
      expect(answers.map(getStates)).toEqual(await predictBatchStates(turnLists));
      for (const state of answers.flatMap(getStates)) distinctStates.add(JSON.stringify(state));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 20 });
  expect(distinctStates.size).toBeGreaterThan(3);
});

it('returns the same answers when saved and restored before every utterance', async () => {
  const property = fc.asyncProperty(turnListsArbitrary, async ([turns]) => {
    const uninterrupted = tracker.open();
    let saved;
    for (const { speaker, text } of turns) {
      const restored = uncachedTracker.open(saved && JSON.parse(saved));
      const [answer, expected] = [
        await restored.add(speaker, text),
        await uninterrupted.add(speaker, text),
      ];
      expect([answer?.state, answer?.changed]).toEqual([expected?.state, expected?.changed]);
      saved = JSON.stringify(restored);
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 10 });
});

it('returns the changes, confidence and source spans', () => {
  const createEntry = (domain, slot, value) => ({ domain, slot, values: [value] });
  const before = [createEntry('tea', 'size', 'Small'), createEntry('tea', 'milk', 'yes')];
  const state = [
    createEntry('tea', 'size', 'small'),
    createEntry('__proto__', 'kind', 'Earl Grey'),
  ];
  const source = { utterance: 1, start: 3, end: 12 };
  const evidence = [
    { ...state[0], confidence: 0.9 },
    { ...state[1], confidence: 0.5, source },
  ];
  const answer = createAnswer({ state, confidence: 0.4, evidence }, before, [
    {},
    { text: 'An Earl Grey' },
  ]);
  expect(JSON.stringify(answer.changed)).toBe(
    '{"__proto__":{"kind":"Earl Grey"},"tea":{"milk":null}}',
  );
  expect(answer.evidence.tea).toEqual({ size: { confidence: 0.9 } });
  expect(answer.evidence['__proto__'].kind.source).toEqual({ ...source, text: 'Earl Grey' });
});

it('rejects an invalid utterance or saved conversation without changing state', async () => {
  const conversation = tracker.open();
  await expect(conversation.add('narrator', 'Hello')).rejects.toThrow(/^speaker: /);
  await expect(conversation.add('user', 7)).rejects.toThrow(/^text: /);
  await expect(conversation.add('user', 'a'.repeat(LIMITS.utteranceLength + 1))).rejects.toThrow(
    /limit/,
  );
  expect(conversation.toJSON().turns).toEqual([]);
  expect(() => tracker.open({ ...conversation.toJSON(), formatVersion: 99 })).toThrow(
    /newer release/,
  );
  expect(() => tracker.open('{}')).toThrow(/Pass a saved conversation/);
});

it('completes pending rounds before closing, and rejects later rounds', async () => {
  const shortLivedTracker = await loadTracker(untrainedModel);
  onTestFinished(shortLivedTracker.close);
  const conversation = shortLivedTracker.open();
  const pendingAnswer = conversation.add('user', 'large tea');
  await shortLivedTracker.close();
  expect((await pendingAnswer).state).toEqual(
    (await tracker.open().add('user', 'large tea')).state,
  );
  await expect(conversation.add('user', 'more')).rejects.toThrow(/closed/);
});
