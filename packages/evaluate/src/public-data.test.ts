import { join } from 'node:path';

import { beforeEach, expect, it } from 'vitest';

import { readGoldStates, readPredictions, readVariants, score } from './index.js';

const dataDirectory = process.env.SLOTFLOW_DATA;
beforeEach(({ skip }) => skip(!dataDirectory, 'SLOTFLOW_DATA is not set'));

const MULTIWOZ_24 = 'multiwoz-2.4/test-states.json.gz';
const scoreFiles = async (gold, predictions, options) =>
  score(
    await readGoldStates(join(dataDirectory, gold)),
    readPredictions(join(dataDirectory, predictions)),
    options,
  );

it('reproduces the published 384 of 7,372 for icl-nn10', async () => {
  const metrics = await scoreFiles('predictions/icl-gold.json.gz', 'predictions/icl-nn10.json.gz');
  expect(metrics).toMatchObject({ correct: 384, rounds: 7372 });
});

it.each(['strict', 'unspaced', 'edc'])(
  'scores MultiWOZ 2.4 as 100 against itself under %s',
  async (protocol) => {
    expect((await scoreFiles(MULTIWOZ_24, MULTIWOZ_24, { protocol })).correct).toBe(7372);
  },
);

it('counts the round missing from PPTOD, and otherwise agrees with TRADE’s scorer', async () => {
  const metrics = await scoreFiles(MULTIWOZ_24, 'predictions/pptod.json.gz', { protocol: 'trade' });
  expect(metrics).toMatchObject({ correct: 2927, rounds: 7372, missingRounds: 1 });
});

it('accepts more of UBAR’s rounds with TripPy’s variants than without', async () => {
  const variants = await readVariants(join(dataDirectory, 'predictions/trippy-label-maps.json'));
  const countCorrectRounds = async (options) =>
    (await scoreFiles(MULTIWOZ_24, 'predictions/ubar.json.gz', { protocol: 'trippy', ...options }))
      .correct;
  expect(await countCorrectRounds({ variants })).toBeGreaterThan(await countCorrectRounds({}));
});

it.each([
  'sgd/dev/dialogues_001.json.gz',
  'multiwoz-2.1-sample/data.json',
  'multiwoz-2.2-sample/dialogues_001.json',
  'convlab3-samples/sgd.json',
  'multiwoz-2.1-tsv/mwz2.1.zip',
])('returns undefined for the corpus file %s', async (path) => {
  expect(await readGoldStates(join(dataDirectory, path))).toBeUndefined();
});
