import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { createRandom } from '@slotflow/core';
import { fitOntology } from '@slotflow/label';
import { loadTagger, saveTagger } from '@slotflow/models';
import { hashTensors, readSafetensors, writeSafetensors } from '@slotflow/tensor';
import { afterAll, beforeAll, expect, it } from 'vitest';

// eslint-disable-next-line no-restricted-imports -- a fixture is not among a package's exports
import { writeTinyBert } from '../../models/src/bert/bert.fixture.js';
import { trainTagger } from './train-tagger.js';

const TEMPLATES = ['play _ on DAY', 'on DAY play _ please', 'play _ please'];

function createRequestDialogs(split, count) {
  return Array.from({ length: count }, (_, index) => {
    const random = createRandom(split, index);
    const [song, day] = [
      random.pick(['Blue Tide', 'Far North', 'Ember']),
      random.pick(['monday', 'friday']),
    ];
    const text = random.pick(TEMPLATES).replace('_', song).replace('DAY', day);
    const createEntry = (slot, value) => ({ domain: 'radio', slot, values: [value] });
    const state = [
      createEntry('song', song),
      ...(text.includes(day) ? [createEntry('day', day)] : []),
    ];
    const turns = [
      { speaker: 'user', text, state },
      { speaker: 'system', text: index % 2 ? 'done' : '' },
    ];
    return { id: `${split}${index}`, split, turns };
  });
}

const rootDirectory = mkdtempSync(join(tmpdir(), 'slotflow-tagger-'));
const encoder = await writeTinyBert({
  layers: 1,
  words: ['play', 'on', 'please', 'monday', 'friday', 'done'],
});
const dialogs = createRequestDialogs('train', 40);
const ontology = await fitOntology(dialogs, { open: { 'radio.song': true } });
const sizes = { lstmWidth: 16, embeddingWidth: 4, channels: 8, hiddenWidth: 16, biaffineWidth: 16 };
const settings = {
  encoder,
  ...sizes,
  windowWords: 12,
  batchSize: 8,
  learningRate: 0.01,
  wordDropout: 0,
};
const options = { ontology, dev: createRequestDialogs('dev', 10) };

let [result, tagger] = [];
beforeAll(async () => {
  result = await trainTagger(dialogs, { ...options, settings: { ...settings, epochs: 40 } });
  await saveTagger(join(rootDirectory, 'tagger'), result.tagger);
  tagger = await loadTagger(join(rootDirectory, 'tagger'));
});
afterAll(() => {
  tagger.close();
  for (const path of [rootDirectory, encoder]) rmSync(path, { recursive: true });
});

it('learns to tag unseen names, and selects the best weights on dev', async () => {
  const [mentions, emptyMentions] = await tagger.tag(['play Quiet Harbour on Friday', ' ']);
  expect(mentions).toEqual([
    { start: 5, end: 18, type: 'song', value: 'quiet harbour' },
    { start: 22, end: 28, type: 'day', value: 'friday' },
  ]);
  expect(emptyMentions).toEqual([]);
  const bestF1 = Math.max(...result.history.map(({ devF1 = 0 }) => devF1));
  expect(bestF1).toBeGreaterThan(0.85);
  expect(result.history.findLast(({ devF1 }) => devF1 === bestF1).step).toBe(result.keptStep);
});

it('returns word-level entities with their confidence', async () => {
  const [entities] = await tagger.entities(['play Blue Tide please']);
  const words = [
    { start: 5, end: 9 },
    { start: 10, end: 14 },
  ];
  expect(entities).toEqual([{ type: 'song', words, confidence: expect.any(Number) }]);
  expect(entities[0].confidence).toBeGreaterThan(0.8);
  expect(entities[0].confidence).toBeLessThan(1);
});

it('tags all of an utterance that exceeds the encoder’s maximum length, in order', async () => {
  const text = 'play Ember on monday '.repeat(300);
  const [mentions] = await tagger.tag([text]);
  expect(mentions.at(-1).start).toBeGreaterThan(text.length - 40);
  expect(mentions.every(({ start }, i) => start >= (mentions[i - 1]?.end ?? 0))).toBe(true);
});

it('samples a large split, stores no frozen weight, and resumes to the same bytes', async () => {
  const shortRunOptions = { ...options, settings: { ...settings, epochs: 2, epochUtterances: 20 } };
  const [controller, checkpoint] = [new AbortController(), join(rootDirectory, 'checkpoint')];
  const onProgress = ({ step }) => step === 4 && controller.abort();
  const abortedRun = trainTagger(dialogs, {
    ...shortRunOptions,
    checkpoint,
    signal: controller.signal,
    onProgress,
  });
  await expect(abortedRun).rejects.toThrow('aborted');
  const storedNames = Object.keys((await readSafetensors(checkpoint)).tensors).join();
  expect([storedNames.includes('Encoder.0.'), storedNames.includes('Encoder.tokens')]).toEqual([
    true,
    false,
  ]);

  const done = [];
  const resumed = await trainTagger(dialogs, {
    ...shortRunOptions,
    checkpoint,
    onProgress: (event) => done.push(event.done),
  });
  expect(done).toEqual([36, 40]);
  const uninterrupted = await trainTagger(dialogs, shortRunOptions);
  expect(hashTensors(resumed.tagger.weights)).toBe(hashTensors(uninterrupted.tagger.weights));
});

it('names a tagger file that is corrupt or belongs to another tagger', async () => {
  const corruptDirectory = join(rootDirectory, 'damaged');
  await saveTagger(corruptDirectory, result.tagger);
  await writeSafetensors(join(corruptDirectory, 'tagger.safetensors'), {});
  await expect(loadTagger(corruptDirectory)).rejects.toThrow(/tagger\.safetensors.*does not match/);
  writeFileSync(join(corruptDirectory, 'tagger.json'), '{');
  await expect(loadTagger(corruptDirectory)).rejects.toThrow('tagger.json');
});

it('rejects a tagger whose weights were modified on disk', async () => {
  const directory = join(rootDirectory, 'modified');
  await saveTagger(directory, result.tagger);
  const file = join(directory, 'tagger.safetensors');
  const bytes = readFileSync(file);
  writeFileSync(file, bytes.fill(0, bytes.length - 64));
  await expect(loadTagger(directory)).rejects.toThrow(/tagger\.safetensors.*checksum/);
});
