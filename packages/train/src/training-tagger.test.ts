import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { getOrCreateTagger } from '@slotflow/label';
import { saveModel } from '@slotflow/models';
import { hashTensors } from '@slotflow/tensor';
import { loadModel, loadTracker } from '@slotflow/track';
import { expect, it, vi } from 'vitest';

import { spec, trainDialogs } from './orders.fixture.js';
import { train } from './train.js';

const emptyTagger = { tag: async (texts) => texts.map(() => []) };
const trainWithOptions = (options) =>
  train(trainDialogs, { spec, settings: { epochs: 1, behaviors: 0 }, ...options });
const createDirectory = () => mkdtempDisposable(join(tmpdir(), 'slotflow-tagger-'));

it('trains on the mentions of an external tagger, and does not resume the checkpoint of another', async () => {
  await using directory = await createDirectory();
  const checkpoint = join(directory.path, 'checkpoint');
  const digests = await Array.fromAsync(
    [{}, { tagger: getOrCreateTagger(spec), checkpoint }, { tagger: emptyTagger, checkpoint }],
    async (options) => hashTensors((await trainWithOptions(options)).model.weights),
  );
  expect(digests[1]).toBe(digests[0]);
  expect(digests[2]).not.toBe(digests[0]);
});

it('loads a model that was trained with an external tagger only with a tagger', async () => {
  await using directory = await createDirectory();
  await saveModel(directory.path, (await trainWithOptions({ tagger: emptyTagger })).model);
  await expect(loadModel(directory.path)).rejects.toThrow('trained with an external tagger');
  const tag = vi.fn(emptyTagger.tag);
  await using tracker = await loadTracker(directory.path, { tagger: { tag } });
  await tracker.open().add('user', 'One tea');
  expect(tag).toHaveBeenCalledWith(['One tea']);
});
