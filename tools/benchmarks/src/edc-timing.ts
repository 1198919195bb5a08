/** Slotflow's side of the EDC benchmarks. */
import { feedsOf, packSamples, PrefixTree } from '@slotflow/pack';
import { adamWStep, compileWithWeights, createDropout } from '@slotflow/tensor';

import { Bart } from '../../../packages/models/dist/bart/bart.js';
import {
  type Generate,
  withGenerator,
} from '../../../packages/models/dist/decoding/edc/generator.js';
import { traceDecodingPrograms } from '../../../packages/models/dist/edc/graphs.js';
import { type EdcJob, toDecoderRows } from './edc-peer.js';
import type { Training } from './steps.js';

const ADAM = {
  beta1: 0.9,
  beta2: 0.999,
  epsilon: 1e-8,
  weightDecay: 0.01,
  decayVectors: true,
  clipNorm: 1,
};

/** Creates one training epoch of the job's samples in the lean layout, with one sample per step. */
export function createEdcTraining({
  network,
  weights,
  samples,
  grammar,
  packing,
}: EdcJob): Training {
  return {
    step: adamWStep(network.loss(true), ADAM),
    weights,
    batches: samples.map((sample) => feedsOf(packSamples([sample], grammar, packing).tensors)),
    learningRate: 2e-5,
  };
}

/**
 * Returns the seconds to predict the job's states, after warm-up. An untrained model does not emit
 * stop tokens correctly, so both sides decode from the gold prompts, level by level, for as many
 * steps as the gold answers have tokens.
 */
export async function timePrediction(job: EdcJob): Promise<number> {
  const { grammar, packing, samples } = job;
  const programs = traceDecodingPrograms(
    new Bart(packing.sizes, grammar.size, createDropout(0)),
    packing.sizes,
  );
  using session = await compileWithWeights([programs.begin, programs.extend], job.weights);

  async function generateLevels(
    selectedSamples: typeof samples,
    generate: Generate,
  ): Promise<void> {
    const rows = selectedSamples.flatMap((currentSample, sample) => {
      const trees = currentSample.queries.map(({ prefixEnd }) => ({
        tree: new PrefixTree(),
        sample,
        prefixEnd,
      }));
      return toDecoderRows(currentSample, job).map((row) => ({ ...row, tree: trees[row.query]! }));
    });
    for (const level of [0, 1, 2]) {
      const nodes = rows.filter(({ task, depth }) => task === 'state' && depth === level);
      // Slotflow stops at the closing token, one step earlier than the paper.
      await generate(
        nodes.map(({ tree, tokens, prompt }) => ({
          tree,
          prompt: tokens.slice(0, prompt),
          stopTokens: [],
          maxTokens: tokens.length - prompt - 1,
        })),
      );
    }
  }

  const predictSamples = (selectedSamples: typeof samples): Promise<void> =>
    withGenerator(session, programs, selectedSamples, (generate) =>
      generateLevels(selectedSamples, generate),
    );

  await predictSamples(samples.slice(0, 1));
  const startTime = performance.now();
  await predictSamples(samples);
  return (performance.now() - startTime) / 1000;
}
