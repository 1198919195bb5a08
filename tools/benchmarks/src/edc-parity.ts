/**
 * Checks Slotflow's BART in the lean layout against Transformers in the paper's layout, on
 * pretrained weights.
 * Usage: npx tsx tools/benchmarks/src/edc-parity.ts [PATH], by default $SLOTFLOW_DATA/sim-m.
 */
import { feedsOf, packSamples } from '@slotflow/pack';
import { compile, createDropout } from '@slotflow/tensor';

import { Bart } from '../../../packages/models/dist/bart/bart.js';
import { traceTeacherForcing } from '../../../packages/models/dist/edc/graphs.js';
import { prepareJob, runPeer } from './edc-peer.js';

const TOLERANCE = 1e-3;
const EDGE_CASE_TEXTS = [
  "It's 10:15, isn't it?",
  'naïve café',
  '東京に行きたい',
  '🙂  two  spaces',
  '</s> <mask>',
  'tab\there',
];

const job = await prepareJob(process.argv[2] ?? `${process.env.SLOTFLOW_DATA}/sim-m`, 2, 'lower');
const { grammar, packing } = job;
const program = {
  logits: traceTeacherForcing(new Bart(packing.sizes, grammar.size, createDropout(0))).logits,
};
const session = await compile([program]);
session.write(job.weights);
const tensors = session.run(program, feedsOf(packSamples(job.samples, grammar, packing).tensors));
session.close();

const texts = [
  ...new Set([
    ...EDGE_CASE_TEXTS,
    ...job.dialogs.flatMap(({ turns }) => turns.map(({ text }) => text)),
  ]),
];
const result = await runPeer<{ mismatchedTextCount: number; maxAbsoluteError: number }>(
  'parity',
  job,
  {
    tensors,
    texts: texts.map((text) => [text, grammar.tokenizer.encode(text)]),
  },
);
console.log(result);
process.exitCode = result.mismatchedTextCount === 0 && result.maxAbsoluteError < TOLERANCE ? 0 : 1;
