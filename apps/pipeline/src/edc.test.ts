import { expect, it } from 'vitest';

import { BUILT_IN_RECIPES } from './recipe/built-in.js';
import { loadRecipe } from './recipe/load.js';
import { createDemoRecords, createTestUser, toJsonLines } from './user.fixture.js';

const TINY_EDC = {
  extends: 'edc-small',
  pack: {
    backbone: {
      width: 8,
      heads: 2,
      feedForward: 8,
      encoderLayers: 1,
      decoderLayers: 1,
      positions: 48,
    },
  },
  train: { epochs: 1, devChecks: 1, select: 'accuracy' },
};
const records = createDemoRecords({ train: 4, dev: 1, test: 1 });

it.each([...BUILT_IN_RECIPES.keys()])('has valid settings in the recipe %s', async (recipe) => {
  expect((await loadRecipe({ recipe })).tracker).toBe(/^(edc|svt)/.exec(recipe)?.[0] ?? 'onepass');
});

it('trains only the state task on data without acts, reports it, and rejects --acts', async () => {
  const user = createTestUser();
  user.writeFile('edc.json', TINY_EDC);
  user.writeFile('data.jsonl', toJsonLines(records));
  const { stderr } = await user.expectSuccess('run --recipe edc.json --data data.jsonl');
  expect(stderr).toContain('the state alone');
  expect(user.readJson('out/metrics.json').test.missingRounds).toBe(0);
  expect(
    await user.expectInputError('predict --model out --data data.jsonl --out p.json --acts'),
  ).toContain('not trained to predict');
});

it('writes acts and scores them', async () => {
  const user = createTestUser();
  const addActs = (turn) => ({
    ...turn,
    acts: [{ domain: 'hotel', intent: `${turn.speaker}_TALK` }],
  });
  user.writeFile('edc.json', TINY_EDC);
  user.writeFile(
    'data.jsonl',
    toJsonLines(records.map((record) => ({ ...record, turns: record.turns.map(addActs) }))),
  );
  await user.expectSuccess('run --recipe edc.json --data data.jsonl --until train');
  await user.expectSuccess(
    'predict --model out --data data.jsonl --split test --out p.json --acts',
  );
  const [[id, rounds]] = Object.entries(user.readJson('p.json'));
  expect(Object.keys(rounds[0])).toEqual(['state', 'userActs', 'systemActs']);

  const talk = [{ domain: 'hotel', intent: 'user talk' }];
  user.writeFile('right.json', {
    [id]: rounds.map(() => ({ state: {}, userActs: talk, systemActs: talk })),
  });
  const { acts } = JSON.parse(
    (await user.expectSuccess('score --gold data.jsonl --pred right.json --acts --json')).stdout,
  );
  expect(acts).toMatchObject({
    userActs: { rounds: rounds.length, f1: 1 },
    systemActs: { rounds: rounds.length - 1, f1: 0 },
  });
});

it('exits 2 when the pretrained model is unavailable, with no fallback model', async () => {
  const user = createTestUser();
  const env = { HF_HUB_OFFLINE: '1', HF_HUB_CACHE: user.getPath('hub') };
  expect(await user.expectInputError('run --recipe edc --data data.jsonl', { env })).toContain(
    'facebook/bart-base',
  );
});

it('prints the cost of each design, with fewer decoder tokens for the lean layout', async () => {
  const { stdout } = await createTestUser().expectSuccess(
    'cost data.jsonl --recipe edc-small --json',
  );
  const [edc, sequential, sce, traditional, lean] = JSON.parse(stdout);
  expect([sequential.encoderTokens, traditional.encoderTokens]).toEqual([
    edc.encoderTokens,
    sce.encoderTokens,
  ]);
  expect(sce.encoderTokens).toBeGreaterThan(2 * edc.encoderTokens);
  expect(lean.decoderTokens).toBeLessThan(0.7 * edc.decoderTokens);
});
