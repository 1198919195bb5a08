import { rmSync } from 'node:fs';

import { loadTagger } from '@slotflow/models';
import { beforeAll, expect, it } from 'vitest';

import { writeTinyBert } from '../../../packages/models/src/bert/bert.fixture.js';
import { createSharedUser, TINY, WEIGHTS } from './user.fixture.js';

const user = createSharedUser();
const readLines = (name) => user.readFile(name).trimEnd().split('\n');

let labelResult;
beforeAll(async () => {
  const encoder = await writeTinyBert({
    layers: 1,
    words: user
      .readFile('data.jsonl')
      .toLowerCase()
      .match(/[a-z]+/g),
  });
  const sizes = {
    lstmWidth: 16,
    embeddingWidth: 4,
    channels: 4,
    hiddenWidth: 8,
    biaffineWidth: 16,
  };
  const w2ner = { encoder, ...sizes, epochs: 20, batchSize: 8, learningRate: 0.02, wordDropout: 0 };
  user.writeFile('w2ner.json', { ...TINY, label: { tagger: 'w2ner', w2ner } });
  await user.expectSuccess('ingest data.jsonl --out ingested');
  labelResult = await user.expectSuccess(
    'label --data ingested --recipe w2ner.json --out labelled',
  );
  await user.expectSuccess('run --data data.jsonl --recipe w2ner.json --out out');
  rmSync(encoder, { recursive: true });
});

it('reports the fraction of values found and the tagger’s scores', () => {
  const { dev } = user.readJson('labelled/labelled/scores.json');
  expect(dev.states.f1).toBeGreaterThan(0.2);
  expect(labelResult.stdout).toMatch(
    new RegExp(`^dev +${dev.coverage.values} +${dev.coverage.found} `, 'm'),
  );
  expect(labelResult.stdout).toMatch(/Exact spans on dev.*\ntype +precision +recall +F1/);
});

it('exports the tags of the saved tagger as JSON Lines and CoNLL', async () => {
  const utterances = readLines('labelled/labelled/dev.jsonl').map((line) => JSON.parse(line));
  const tagger = await loadTagger(user.getPath('out/model'));
  const tags = await tagger.tag(utterances.map(({ text }) => text)).finally(tagger.close);
  const exported = utterances.map(({ spans }) =>
    spans.map(({ start, end, label }) => ({ start, end, type: label })),
  );
  expect(tags).toMatchObject(exported);
  const spanTypes = readLines('labelled/labelled/dev.conll').flatMap((line) =>
    line.split('\tB-').slice(1),
  );
  expect(spanTypes).toEqual(tags.flat().map(({ type }) => type));
});

it('reproduces the weights and predictions of `run` without the pretrained encoder files', async () => {
  const env = { SLOTFLOW_CACHE: user.getPath('separate-cache') };
  await user.expectSuccess('pack --data labelled --out packed', { env });
  await user.expectSuccess('train --data packed --out trained', { env });
  expect(user.digestFile(`trained/${WEIGHTS}`)).toBe(user.digestFile(`out/${WEIGHTS}`));
  await user.expectSuccess(
    'predict --model trained/model --data data.jsonl --split test --out p.json',
  );
  expect(user.readFile('p.json')).toBe(user.readFile('out/predictions.json'));
  rmSync(user.getPath('trained/model/tagger.safetensors'));
  expect(
    await user.expectInputError('predict --model trained/model --data data.jsonl --out q.json'),
  ).toContain('tagger.safetensors');
});
