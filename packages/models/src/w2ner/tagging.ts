/** Traces W2NER's prediction program, and connects its decoder to a session. */
import { setImmediate } from 'node:timers/promises';

import {
  argMax,
  compileWithWeights,
  exp,
  type InferenceSession,
  logSoftmax,
  type Program,
  rowMax,
  type RuntimeOptions,
} from '@slotflow/tensor';

import { createTaggerFactory, type W2ner } from '../decoding/w2ner/tagger.js';
import { computeGridLogits } from './network.js';
import { type TaggerSpec, type TrainedTagger } from './spec.js';
import { readTagger } from './tagger-files.js';

export interface Tagging {
  /** The prediction program, which must be compiled into a session with the tagger's weights. */
  readonly program: Program;
  bindSession(session: InferenceSession): W2ner;
}

/** A TensorFlow run blocks the event loop, so this lets signal handlers execute after each run. */
function withEventLoopYield(session: InferenceSession): InferenceSession {
  return {
    budgetFactor: session.budgetFactor,
    runAsync: async (program, feeds) => setImmediate(await session.runAsync(program, feeds)),
  };
}

export function createTagging(spec: TaggerSpec): Tagging {
  const logits = computeGridLogits(spec, false);
  const program = { label: argMax(logits), confidence: exp(rowMax(logSoftmax(logits))) };
  const createTagger = createTaggerFactory(spec, program);
  return { program, bindSession: (session) => createTagger(withEventLoopYield(session)) };
}

/**
 * Compiles a standalone tagger. `source` is a labelled directory, a model directory or the result
 * of `trainTagger`.
 */
export async function loadTagger(
  source: string | TrainedTagger,
  options?: RuntimeOptions,
): Promise<W2ner & Disposable & { close(): void }> {
  const { spec, weights } = typeof source === 'string' ? await readTagger(source) : source;
  const { program, bindSession } = createTagging(spec);
  const session = await compileWithWeights([program], weights, options);
  return { ...bindSession(session), close: session.close, [Symbol.dispose]: session.close };
}
