/**
 * Looks up every op of every traced graph in TensorFlow's GPU kernel registry. It needs no GPU.
 * Exits 1 if an op has no kernel, or a variable would not be stored in device memory.
 * Usage: nx run benchmarks:gpu-kernels
 */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { createTagging, networkOf, prepareTaggerTraining } from '@slotflow/models';
import { generateDemo } from '@slotflow/pipeline';
import { adamWStep, ANY, type Program, type Tensor } from '@slotflow/tensor';

import { listGraphNodes } from './graph-nodes.js';
import { formatMarkdownTable } from './markdown.js';
import { getReferenceScriptPath, measureCommand, withTemporaryDirectory } from './measure.js';
import { preparePython } from './python.js';
import { createBatchPlan, createStep } from './recipes.js';

/** Recipes and settings that together cover every kind of graph. */
const VARIANTS = [
  ['quick', 'pack.gate=false'],
  ['quick', 'pack.gate=true'],
  ['accurate', 'pack.gate=false'],
  ['accurate', 'pack.gate=true'],
  ['edc'],
  ['svt'],
  ['svt-small'],
];

const dialogs = generateDemo(1, { train: 20, dev: 0, test: 0 });
const graphs: [name: string, programs: Program[]][] = [];
for (const [recipe, ...set] of VARIANTS) {
  const plan = await createBatchPlan(recipe!, dialogs, set);
  const network = networkOf(plan.spec);
  const checks = {
    loss: network.loss(false),
    ...(network.traceAccuracy && { of: network.traceAccuracy() }),
  };
  const programs = [createStep(plan), checks, ...network.programs];
  graphs.push([recipe!, [...programs, ...(network.createIncrementalDecoder?.().programs ?? [])]]);
}
const { spec, settings } = await createBatchPlan('quick', dialogs);
const tagger = await prepareTaggerTraining(spec.ontology, {});
const taggerStep = adamWStep(tagger.loss(true), settings, tagger.tuning);
graphs.push(['w2ner', [taggerStep, createTagging(tagger.spec).program]]);

/** The graph nodes, grouped by kernel: the key is the op and its types. */
const usagesByKey = new Map<string, { node: Tensor; graph: string }[]>();
for (const [graph, programs] of graphs) {
  // Input nodes run no kernel.
  for (const node of listGraphNodes(programs).filter(({ feed }) => !feed)) {
    const types = Object.entries(node.attributes).flatMap(([key, value]) =>
      typeof value === 'object' && 'type' in value ? [[key, value.type]] : [],
    );
    const key = JSON.stringify([node.op, Object.fromEntries(types.sort())]);
    if (!usagesByKey.has(key)) usagesByKey.set(key, []);
    usagesByKey.get(key)!.push({ node, graph });
  }
}

const keys = [...usagesByKey.keys()].sort();
const placements = await withTemporaryDirectory(async (directory) => {
  const file = join(directory, 'ops.json');
  await writeFile(file, `[${keys.join()}]`);
  const python = preparePython(['tensorflow']);
  const { stdout } = await measureCommand([python, getReferenceScriptPath('gpu_kernels.py'), file]);
  return JSON.parse(stdout) as ('device' | 'host' | 'none')[];
});

const countDynamicAxes = ({ shape }: Tensor): number => shape.filter((size) => size === ANY).length;
const lines = keys.flatMap((key, index) => {
  if (placements[index] === 'device') return [];
  const [op, types] = JSON.parse(key) as [string, Record<string, string>];
  const keyUsages = usagesByKey.get(key)!;
  const touchesVariable = keyUsages[0]!.node.inputs.some(({ dtype }) => dtype === 'resource');
  if (placements[index] === 'none' || touchesVariable) process.exitCode = 1;
  const maxDynamicAxes = keyUsages.reduce(
    (axes, { node }) => Math.max(axes, countDynamicAxes(node)),
    0,
  );
  const largest = keyUsages.filter(({ node }) => countDynamicAxes(node) === maxDynamicAxes);
  const names = [...new Set(largest.map(({ graph }) => graph))].join(', ');
  return [[op, Object.values(types).join(', '), placements[index]!, String(maxDynamicAxes), names]];
});
const countPlacements = (placement: string): number =>
  placements.filter((candidate) => candidate === placement).length;
console.log(
  `${keys.length} kinds of op: ${countPlacements('device')} run on the device, ${countPlacements('host')} in host memory, and ${countPlacements('none')} have no GPU kernel.\n`,
);
console.log(formatMarkdownTable(['Op', 'Types', 'Kernel', 'Max dynamic axes', 'In'], lines));
