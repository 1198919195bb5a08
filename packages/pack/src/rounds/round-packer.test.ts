import { expect, it } from 'vitest';

import { createDialog, labelTestDialogs, ontology } from '../dialogs.fixture.js';
import { feedsOf, packedTable } from '../packed-batch.js';
import { listCandidates } from './candidates.js';
import { packRounds } from './round-packer.js';
import { roundSettingsSchema } from './settings.js';

const WORDS = '[UNK] [CLS] [SEP] east west ok then inn area name amber owl'.split(' ');
const subwords = {
  normalizer: { type: 'BertNormalizer', lowercase: true },
  pre_tokenizer: { type: 'BertPreTokenizer' },
  model: {
    type: 'WordPiece',
    unk_token: '[UNK]',
    continuing_subword_prefix: '##',
    vocab: Object.fromEntries(WORDS.map((word, id) => [word, id])),
  },
};
const candidates = await listCandidates(ontology, []);
const decodeTokens = (ids) => ids.map((id) => WORDS[id]).join(' ');

async function packTestRounds(turns, settings, { positions = 64, training = undefined } = {}) {
  const packing = {
    settings: roundSettingsSchema.parse(settings),
    bert: { subwords, sizes: { positions } },
    candidates,
  };
  const packs = packRounds(labelTestDialogs([createDialog(turns)]), {
    ontology,
    packing,
    training,
  });
  return (await Array.fromAsync(packedTable.rows(packs))).map(({ tensors, ...counts }) => ({
    ...counts,
    ...Object.fromEntries(Object.entries(feedsOf(tensors)).map(([k, { data }]) => [k, [...data]])),
  }));
}

const hotelTurns = [
  ['east', { area: 'east' }],
  'amber owl',
  ['ok', { area: 'east' }],
  ['then east', { name: 'amber owl' }],
];

it('packs each round with its history and its previous state as text', async () => {
  const [step] = await packTestRounds(hotelTurns, {});
  expect(decodeTokens(step.token)).toBe(
    '[CLS] east [SEP] [CLS] east amber owl ok [SEP] [CLS] east amber owl ok then east [SEP]',
  );
  expect(step.segment.join('')).toBe('011' + '001111' + '00000111');
  expect(decodeTokens(step.stateToken)).toBe('[CLS] [SEP] [CLS] inn area east [SEP]');
  expect(step.roundState).toEqual([0, 1, 1]);
  expect(step.targetCandidate).toEqual([1, 0, 1, 0, 0, 1]);
});

it('packs a dialog once under PCE, with the marks of the sampling strategy', async () => {
  const [step] = await packTestRounds(hotelTurns, { context: 'pce', previous: 'value' });
  expect(decodeTokens(step.token)).toBe('[CLS] east [SEP] amber owl ok [SEP] then east [SEP]');
  expect(step.marks.slice(2)).toEqual([1, 0, 0, 1, 0, 0]);
  expect(step.previous).toEqual([0, 0, 1, 0, 1, 0]);
});

it('marks an oracle’s rounds with the types that gold sets, changes or clears', async () => {
  const [step] = await packTestRounds(hotelTurns, { context: 'pce', oracle: true });
  expect(step.marks.slice(2)).toEqual([1, 0, 0, 0, 1, 1]);
});

it('excludes unlabelled rounds and unlisted values from the loss', async () => {
  const turns = [['ok', { area: ['nowhere', 'West'], name: 'unheard of' }], ['ok'], ['ok', {}]];
  const [step] = await packTestRounds(turns, { context: 'pce', previous: 'value' });
  expect(step).toMatchObject({ rounds: 3, unreachable: 1, targetQuery: [0, 4, 5] });
  expect(step.previous).toEqual([0, 0, 2, 0, 2, 0]);
});

it('masks words and previous values in training only', async () => {
  const settings = { context: 'pce', previous: 'value', hideState: 1 };
  const [hidden] = await packTestRounds(hotelTurns, settings, {
    training: { seed: 1, hideWords: 1 },
  });
  expect(decodeTokens(hidden.token.slice(0, 3))).toBe('[CLS] [UNK] [SEP]');
  expect(hidden.previous).not.toContain(1);
  expect((await packTestRounds(hotelTurns, settings))[0].previous).toContain(1);
});

it.each(['sce', 'pce'])('packs each round of a long dialog once under %s', async (context) => {
  const turns = [...Array(200).keys()].map((i) => ['ok '.repeat(i === 90 ? 99 : i % 4), {}]);
  const steps = await packTestRounds(turns, { context, batchRounds: 1 }, { positions: 16 });
  const rounds = steps.flatMap(({ roundTurn }) => roundTurn);
  expect(rounds.sort((a, b) => a - b)).toEqual([...turns.keys()]);
  expect(Math.max(...steps.map(({ token }) => token.length))).toBeLessThanOrEqual(16);
  expect(steps.filter(({ cutUtterances }) => cutUtterances > 0)).toHaveLength(1);
});
