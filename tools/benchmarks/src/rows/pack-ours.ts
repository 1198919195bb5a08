/**
 * Slotflow's side of the pack benchmark. Usage: pack-ours.ts DIRECTORY, whose files pack.ts writes.
 */
import { createHash, type Hash } from 'node:crypto';
import { join } from 'node:path';

import { createSource, dialogTable, readArrowFiles, readJsonFile } from '@slotflow/core';
import { labelDialogs, storedOntologySchema } from '@slotflow/label';
import { feedsOf, packDialogs, packedTable, packingSchema } from '@slotflow/pack';

const directory = process.argv[2]!;
const remedy = 'Run the benchmark again.';
const ontology = await readJsonFile(join(directory, 'ontology.json'), storedOntologySchema, remedy);
const packing = await readJsonFile(join(directory, 'packing.json'), packingSchema, remedy);
const batches = await Array.fromAsync(
  readArrowFiles([join(directory, 'dialogs.arrow')], dialogTable),
);

function packEpoch(selectedBatches: typeof batches): ReturnType<typeof packDialogs> {
  const dialogs = createSource(() => selectedBatches);
  return packDialogs(labelDialogs(dialogs, { ontology }), { ontology, packing });
}

await Array.fromAsync(packEpoch(batches.slice(0, 1)));
const startTime = performance.now();
const packs = await Array.fromAsync(packEpoch(batches));
const seconds = (performance.now() - startTime) / 1000;

const hashes: Record<string, Hash> = {};
for (const { tensors } of packs.flatMap((pack) => packedTable.toRows(pack))) {
  for (const [name, { shape, data }] of Object.entries(feedsOf(tensors))) {
    // The peer omits counts that equal the lengths of its lists.
    if (shape.length > 0) (hashes[name] ??= createHash('sha256')).update(data);
  }
}
const digests = Object.entries(hashes).map(([name, hash]) => [name, hash.digest('hex')]);
console.log(JSON.stringify({ seconds, answer: Object.fromEntries(digests) }));
