import { join } from 'node:path';

import { InputError } from '@slotflow/core';
import { getOrCreateTagger, type Tagger } from '@slotflow/label';
import {
  createTagging,
  MODEL_FILES,
  type ModelSpec,
  type Network,
  networkOf,
  readModel,
  type TrainedModel,
} from '@slotflow/models';
import {
  compileWithWeights,
  type Program,
  type RuntimeOptions,
  type Session,
} from '@slotflow/tensor';

/**
 * A compiled model whose weights are loaded in `session`. The caller must dispose of the model or
 * close `session`.
 */
export interface Model {
  readonly spec: ModelSpec;
  readonly network: Network;
  /** The tagger that `spec.label` specifies. A W2NER tagger's weights are also in `session`. */
  readonly tagger: Tagger;
  readonly session: Session;
}

export interface LoadOptions extends RuntimeOptions {
  /**
   * Allows loading an oracle model, which reads gold states. The caller must label the scores as
   * oracle scores.
   */
  readonly allowOracle?: boolean | undefined;
  /** Replaces the model's tagger. A model that was trained with an external `Tagger` requires it. */
  readonly tagger?: Tagger | undefined;
  /** The programs to compile instead of the batch prediction programs. */
  programs?(network: Network): readonly Program[];
}

/** Compiles a model for prediction, from a `model` directory or the result of `train`. */
export async function loadModel(
  source: string | TrainedModel,
  options?: LoadOptions,
): Promise<Model & Disposable> {
  const { spec, weights, tagger } = typeof source === 'string' ? await readModel(source) : source;
  const network = networkOf(spec);
  if (network.oracle && !options?.allowOracle) {
    throw new InputError({
      file: typeof source === 'string' ? source : undefined,
      cause: 'this model is an oracle: it reads the gold states, and only `slotflow run` scores it',
      remedy: 'Train a model without the oracle setting.',
    });
  }
  if (spec.externalTagger && !options?.tagger) {
    throw new InputError({
      file: typeof source === 'string' ? source : undefined,
      cause: 'this model was trained with an external tagger, which is not stored with it',
      remedy: 'Pass that tagger as the `tagger` option of loadModel or loadTracker.',
    });
  }
  const tagging = tagger && !options?.tagger ? createTagging(tagger.spec) : undefined;
  const programs = [
    ...(options?.programs?.(network) ?? network.programs),
    ...(tagging ? [tagging.program] : []),
  ];
  const allWeights = { ...weights, ...tagger?.weights };
  const session = await compileWithWeights(programs, allWeights, options).catch(
    (error: unknown) => {
      if (!(error instanceof RangeError) || typeof source !== 'string') throw error;
      throw new InputError({
        file: join(source, MODEL_FILES.weights),
        cause: `it does not match the other files in the model directory: ${error.message}`,
        remedy: 'Use the files of one training run together.',
      });
    },
  );
  return {
    spec,
    network,
    tagger:
      options?.tagger ??
      tagging?.bindSession(session) ??
      getOrCreateTagger({ ontology: spec.ontology, ...spec.label }),
    session,
    [Symbol.dispose]: session.close,
  };
}
