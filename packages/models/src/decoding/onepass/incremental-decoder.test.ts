import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';

import { createRandom, stripGold } from '@slotflow/core';
import { compile, uniformInitializer } from '@slotflow/tensor';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';

import { writeTinyBert } from '../../bert/bert.fixture.js';
import {
  createSystemTurn,
  createUserTurn,
  FERRY_DIALOGS,
  prepareModel,
} from '../../ferry.fixture.js';
import { networkOf } from '../../model-spec.js';

const backbone = await writeTinyBert({ words: ['ferry', 'to', 'day'] });
afterAll(() => rm(backbone, { recursive: true }));

const sentencePieceBackbone = await writeTinyBert();
afterAll(() => rm(sentencePieceBackbone, { recursive: true }));
// "y?" and "y." each span two tokens.
const subwords = ['<s>', '</s>', '<unk>', 'y?', 'y.', ...'▁abcdefghijklmnopqrstuvwxyz'];
await writeFile(
  join(sentencePieceBackbone, 'tokenizer.json'),
  JSON.stringify({
    normalizer: { type: 'Lowercase' },
    pre_tokenizer: { type: 'Metaspace', replacement: '▁', add_prefix_space: true },
    model: { type: 'Unigram', unk_id: 2, vocab: subwords.map((subword) => [subword, -1]) },
  }),
);

const longTurns = [
  ...FERRY_DIALOGS[1],
  createUserTurn(''),
  ...FERRY_DIALOGS[0],
  createSystemTurn(''),
  ...FERRY_DIALOGS[2],
];

/** Uses random weights, so that states vary and a misplaced token changes the output. */
async function openDecoder(packSettings) {
  const { spec, labelTurns } = await prepareModel(FERRY_DIALOGS, packSettings);
  const network = networkOf(spec);
  const decoder = network.createIncrementalDecoder();
  const session = await compile([...network.programs, ...decoder.programs]);
  onTestFinished(session.close);
  const createRandomWeight = ({ name, shape }) => {
    const size = shape.reduce((a, b) => a * b, 1);
    return [name, { shape, data: uniformInitializer(0.7)(size, createRandom(name)) }];
  };
  session.write(Object.fromEntries(session.variables.map(createRandomWeight)));
  const dialogs = await labelTurns(
    [longTurns, ...FERRY_DIALOGS].map((turns) => stripGold({ turns }).turns),
  );
  return { decoder, session, dialogs, batch: await network.decode(session, dialogs) };
}

function expectSameRound(round, expected) {
  expect(round.state).toEqual(expected.state);
  expect(round.evidence.map((evidence) => evidence.source)).toEqual(
    expected.evidence.map((evidence) => evidence.source),
  );
  round.evidence.forEach(({ confidence }, i) =>
    expect(confidence).toBeCloseTo(expected.evidence[i].confidence, 3),
  );
}

const getDialogPrefixes = ({ turns, ...dialog }) =>
  turns.flatMap(({ speaker }, index) =>
    speaker === 'user' ? [{ ...dialog, turns: turns.slice(0, index + 1) }] : [],
  );

describe.each([
  ['in one window', {}],
  ['past the window', { windowTokens: 20 }],
  ['with the gate', { gate: true }],
  ['on a pretrained encoder, past the window', { backbone, windowTokens: 24 }],
  ['on a SentencePiece encoder', { backbone: sentencePieceBackbone, windowTokens: 24 }],
])('live rounds %s', (_, packSettings) => {
  it('equal batch rounds with concurrent conversations and evicted caches', async () => {
    const { decoder, session, dialogs, batch } = await openDecoder(packSettings);
    expect(new Set(batch[0].rounds.map(({ state }) => JSON.stringify(state))).size).toBeGreaterThan(
      2,
    );
    const caches = dialogs.map(() => decoder.createCache());
    const rounds = dialogs.map(getDialogPrefixes);
    for (let round = 0; round < rounds[0].length; round++) {
      const activeIndices = [...dialogs.keys()].filter((index) => rounds[index][round]);
      const conversations = activeIndices.map((i) => ({
        cache: caches[i],
        dialog: rounds[i][round],
      }));
      const decodedRounds = await decoder.advance(session, conversations);
      decodedRounds.forEach((decodedRound, i) =>
        expectSameRound(decodedRound, batch[activeIndices[i]].rounds[round]),
      );
      expect(caches[0].cachedBytes).toBeGreaterThan(0);
      if (round % 3 === 2) caches[0].dropCache();
    }
  });

  it('decode a complete dialog in one call', async () => {
    const { decoder, session, dialogs, batch } = await openDecoder(packSettings);
    const [decodedRound] = await decoder.advance(session, [
      { cache: decoder.createCache(), dialog: dialogs[0] },
    ]);
    expectSameRound(decodedRound, batch[0].rounds.at(-1));
  });
});

it('encodes only the utterances that are new', async () => {
  const { decoder, session, dialogs } = await openDecoder({});
  const [cache, encoded] = [decoder.createCache(), []];
  const runAsync = (program, feeds) => (
    encoded.push(feeds.token.shape[0]),
    session.runAsync(program, feeds)
  );
  for (const dialog of getDialogPrefixes(dialogs[1]))
    await decoder.advance({ runAsync }, [{ cache, dialog }]);
  // Token counts for "A ferry to Gull Rock", then for "Which day suits you?" and "Monday". Each
  // utterance has a marker token.
  expect(encoded).toEqual([6, 8]);
});

it('returns the batch predictions when calls overlap and caches are evicted during a run', async () => {
  const { decoder, session, dialogs, batch } = await openDecoder({ windowTokens: 20 });
  const caches = dialogs.map(() => decoder.createCache());
  let runCount = 0;
  async function runAsync(program, feeds) {
    await setImmediate();
    caches[runCount++ % caches.length].dropCache();
    return session.runAsync(program, feeds);
  }
  await Promise.all(
    caches.map(async (cache, index) => {
      for (const [round, dialog] of getDialogPrefixes(dialogs[index]).entries()) {
        const [decodedRound] = await decoder.advance({ runAsync }, [{ cache, dialog }]);
        expectSameRound(decodedRound, batch[index].rounds[round]);
      }
    }),
  );
});
