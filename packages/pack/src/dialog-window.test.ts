import { getRounds } from '@slotflow/core';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';

import { createWindows } from './dialog-window.js';
import { createWordTokenizer } from './tokenizer.js';

const createTurn = (speaker, words) => ({
  speaker,
  text: Array.from({ length: words }, (_, n) => n).join(' '),
  mentions: [],
  marks: [],
});
const createTestWindows = (turns, windowTokens, utteranceTokens?) =>
  createWindows({ id: 'd', turns }, createWordTokenizer([]), { windowTokens, utteranceTokens });

function checkDialogProperty(check) {
  const anyTurn = fc.tuple(fc.constantFrom('user', 'system'), fc.nat(30));
  const anyTurns = fc.array(anyTurn, { maxLength: 30, size: 'max' });
  const property = fc.property(anyTurns, fc.integer({ min: 16, max: 90 }), (turnSpecs, limit) => {
    check(
      turnSpecs.map(([speaker, words]) => createTurn(speaker, words)),
      limit,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
}

/** Returns the utterances in each round's context. */
const listRoundContexts = (turns, limit) =>
  createTestWindows(turns, limit).flatMap(({ rounds, utterances }) =>
    rounds.map(({ utterance }) =>
      utterances.slice(0, utterance + 1).map(({ turn, offset }) => [turns.indexOf(turn), offset]),
    ),
  );

it('assigns every round to exactly one window, in order, within the limit', () => {
  checkDialogProperty((turns, limit) => {
    const users = getRounds({ turns });
    let next = 0;
    for (const { rounds, utterances, length } of createTestWindows(turns, limit)) {
      expect(length).toBe(utterances.flatMap(({ tokens }) => tokens).length);
      expect(length).toBeLessThanOrEqual(limit);
      for (const { index, utterance, previous } of rounds) {
        expect(index).toBe(next++);
        expect(utterances[utterance].turn).toBe(users[index]);
        expect(previous).toBe(users[index - 1]);
      }
    }
    expect(next).toBe(users.length);
  });
});

it('keeps a round’s context independent of later utterances', () => {
  checkDialogProperty((turns, limit) => {
    const allContexts = listRoundContexts(turns, limit);
    for (let end = 0; end < turns.length; end += 3) {
      const opening = listRoundContexts(turns.slice(0, end), limit);
      expect(opening).toEqual(allContexts.slice(0, opening.length));
    }
  });
});

it('always includes the preceding utterance in a round’s context', () => {
  checkDialogProperty((turns, limit) => {
    for (const view of listRoundContexts(turns, limit)) {
      const [lastUtterance] = view.at(-1);
      expect(view.at(-2)?.[0] ?? -1).toBe(lastUtterance - 1);
    }
  });
});

it('includes a long utterance untruncated with the preceding one, from any window start', () => {
  checkDialogProperty((turns, windowTokens) => {
    const describeWindows = (from) =>
      createWindows(
        { turns },
        createWordTokenizer([]),
        { windowTokens, utteranceTokens: 31 },
        from,
      );
    const getWindowStarts = (found) =>
      found.flatMap(({ first, rounds }) => rounds.map((round) => [first + round.utterance, first]));
    for (const [utteranceIndex, first] of getWindowStarts(describeWindows(0))) {
      expect(first).toBeLessThan(Math.max(1, utteranceIndex));
      expect(getWindowStarts(describeWindows(first))).toContainEqual([utteranceIndex, first]);
    }
    for (const { utterances, length } of describeWindows(0)) {
      expect(utterances.filter(({ gap }) => gap)).toEqual([]);
      expect(length).toBeLessThanOrEqual(Math.max(windowTokens, 62, windowTokens / 2 + 31));
    }
  });
});

it('keeps a dialog that fits in one window, without what follows its last round', () => {
  const turns = [
    createTurn('user', 3),
    createTurn('system', 3),
    createTurn('user', 0),
    createTurn('system', 3),
  ];
  expect(createTestWindows(turns, 64).map(({ length }) => length)).toEqual([9]);
  expect(createTestWindows([createTurn('system', 3)], 64)).toEqual([]);
});

it('truncates the middle of an utterance that is too long', () => {
  const [{ tokens }] = createTestWindows([createTurn('user', 100)], 16)[0].utterances;
  expect(tokens.map(({ key }) => key)).toEqual(['', '0', '1', '2', '96', '97', '98', '99']);
});

it('bounds the rounds of a window of empty utterances', () => {
  const turns = Array.from({ length: 1000 }, () => createTurn('user', 0));
  const counts = createTestWindows(turns, 4096).map(({ rounds }) => rounds.length);
  expect(counts.reduce((a, b) => a + b)).toBe(1000);
  expect(Math.max(...counts)).toBeLessThan(500);
});
