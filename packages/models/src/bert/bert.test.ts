import { readFile, rm, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { createSubwordTokenizer } from '@slotflow/pack';
import {
  computeGradients,
  createDropout,
  readSafetensors,
  sum,
  writeSafetensors,
} from '@slotflow/tensor';
import { expect, it, onTestFinished } from 'vitest';

import { declareIntegerInput } from '../layers/indices.js';
import { writeTinyBert } from './bert.fixture.js';
import { Bert, createBertTuning } from './bert.js';
import { readBert, resolveBertFiles } from './pretrained.js';
import { encodeSequences, encodeTexts } from './sequences.js';

async function createTinyBert() {
  const directory = await writeTinyBert({ words: ['ferry', '[', ']'], positions: 12 });
  onTestFinished(() => rm(directory, { recursive: true }));
  return directory;
}

async function changeWeights(directory, transform) {
  const file = join(directory, 'model.safetensors');
  const { tensors } = await readSafetensors(file);
  await writeSafetensors(file, Object.fromEntries(Object.entries(tensors).flatMap(transform)));
}

it('encodes a text identically alone, batched with longer texts, and with legacy weight names', async () => {
  const directory = await createTinyBert();
  const bert = await readBert(directory);
  const unbatched = await encodeTexts(bert, ['Ferry'], 'mean');
  await changeWeights(directory, ([name, value]) => [
    [`bert.${name.replace('Norm.weight', 'Norm.gamma').replace('Norm.bias', 'Norm.beta')}`, value],
  ]);
  const batched = await encodeTexts(
    bert,
    ['longer than the encoder has room for', 'ferry'],
    'mean',
  );
  unbatched.data.forEach((x, i) => expect(batched.data[16 + i]).toBeCloseTo(x, 4));
  expect(batched.data[0]).not.toBeCloseTo(unbatched.data[0], 2);
});

it('tokenizes a special token in user text as plain text, and maps every word to at least one subword', async () => {
  const { encode, encodeWord, close, unknown } = createSubwordTokenizer(
    (await readBert(await createTinyBert())).subwords,
  );
  expect(encode('[SEP]')).toHaveLength(5);
  expect(encode('[SEP]')).not.toContain(close);
  expect(encodeWord('\u200b', 8)).toEqual([unknown]);
  expect(encodeWord('abcdefghijklm', 8)).toHaveLength(8);
});

it('rejects a missing weight and an unsupported architecture, and names them', async () => {
  const directory = await createTinyBert();
  await changeWeights(directory, (entry) => (entry[0].includes('1.intermediate') ? [] : [entry]));
  await expect(encodeTexts(await readBert(directory), ['a'], 'first')).rejects.toThrow(
    /no weight "encoder.layer.1.intermediate.dense/,
  );
  await writeFile(join(directory, 'config.json'), '{"model_type": "roberta"}');
  await expect(resolveBertFiles(directory)).rejects.toThrow(/"roberta" is not supported/);
});

it('traces no gradient for frozen layers', async () => {
  const bert = new Bert('bert', (await readBert(await createTinyBert())).sizes, createDropout(0));
  const loss = sum(
    encodeSequences(bert, declareIntegerInput('token'), declareIntegerInput('sequence')).at(-1),
  );
  const tuning = createBertTuning('bert', { frozenLayers: 1, frozenEmbeddings: true, rate: 0.1 });
  const trained = computeGradients(loss, (name) => tuning(name).rate === 0);
  expect(new Set(trained.map(({ variable }) => variable.name.split('.')[1]))).toEqual(new Set('1'));
  expect(tuning('head.weight')).toBeUndefined();
});

it('reads the same weights from shards as from a single file', async () => {
  const directory = await createTinyBert();
  const expected = await encodeTexts(await readBert(directory), ['ferry'], 'mean');
  const { tensors } = await readSafetensors(join(directory, 'model.safetensors'));
  await rm(join(directory, 'model.safetensors'));
  const weightMap = {};
  const shards = Map.groupBy(Object.entries(tensors), (_, index) => `${index % 2}.safetensors`);
  for (const [fileName, entries] of shards) {
    await writeSafetensors(join(directory, fileName), Object.fromEntries(entries));
    for (const [name] of entries) weightMap[name] = fileName;
  }
  const indexPath = join(directory, 'model.safetensors.index.json');
  await writeFile(indexPath, JSON.stringify({ weight_map: weightMap }));
  expect(await resolveBertFiles(directory)).toHaveLength(5);
  expect(await encodeTexts(await readBert(directory), ['ferry'], 'mean')).toEqual(expected);
  await rm(join(directory, '1.safetensors'));
  await expect(resolveBertFiles(directory)).rejects.toThrow('has no 1.safetensors');
  await writeFile(indexPath, JSON.stringify({ weight_map: { a: '../0.safetensors' } }));
  await expect(resolveBertFiles(directory)).rejects.toThrow(
    'expected the name of a .safetensors file',
  );
});

const replaceText = (from, to) => async (file) =>
  writeFile(file, (await readFile(file, 'latin1')).replace(from, to), 'latin1');

it.each([
  ['a truncated file', (file) => truncate(file, 20_000), 'it is damaged'],
  ['an integer dtype', replaceText('F32', 'I32'), 'unsupported dtype I32'],
  ['a missing weight', replaceText('word_', 'text_'), 'no weight "embeddings.word_'],
  ['a wrong shape', replaceText('[32,16]', '[16,32]'), 'size that config.json gives'],
])('rejects %s when it lists the files, before any packing', async (_, corruptFile, expected) => {
  const directory = await createTinyBert();
  await corruptFile(join(directory, 'model.safetensors'));
  await expect(resolveBertFiles(directory)).rejects.toThrow(expected);
});
