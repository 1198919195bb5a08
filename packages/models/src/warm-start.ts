/**
 * Warm start: initializes training from a trained model, on new data whose slots, values and
 * vocabulary may differ.
 */
import { isDeepStrictEqual } from 'node:util';

import { InputError } from '@slotflow/core';
import type { HostTensor, HostTensors } from '@slotflow/tensor';

import type { TrainedModel } from './model-directory.js';
import { type ModelSpec, networkOf } from './model-spec.js';
import { TRACKERS } from './trackers.js';

/** Returns the recipe settings that the model's spec records. */
export function getRecipeSettings({
  tracker,
  label,
  packing,
  model,
}: ModelSpec): Record<string, unknown> {
  return { tracker, label, pack: TRACKERS[tracker].heritage.getSettings(packing), model };
}

function createMismatchError(cause: string): InputError {
  return new InputError({
    cause: `the model to continue from ${cause}`,
    remedy:
      'Omit the recipe or setting that differs to use the model’s value, or train without init.',
  });
}

export interface WarmStart {
  /** The new spec, merged with the base model's vocabulary. */
  readonly spec: ModelSpec;
  /**
   * Returns `initialWeights`, with each weight and embedding row copied from the base model where
   * the names match.
   */
  transferWeights(initialWeights: HostTensors): HostTensors;
}

/** Prepares training from a base model. `newSpec` was fitted to the new data only. */
export function prepareWarmStart(
  { spec: baseSpec, weights }: TrainedModel,
  newSpec: ModelSpec,
): WarmStart {
  const { tracker } = newSpec;
  if (baseSpec.tracker !== tracker)
    throw createMismatchError(`uses the tracker ${baseSpec.tracker}, but this run uses ${tracker}`);
  const baseNetwork = networkOf(baseSpec);
  if (baseNetwork.oracle) {
    throw new InputError({
      cause: 'the model to continue from is an oracle, which reads the gold states',
      remedy: 'Specify a model that was trained without the oracle setting.',
    });
  }
  const { heritage } = TRACKERS[tracker];
  if (
    !isDeepStrictEqual(
      heritage.getBackbone(baseSpec.packing),
      heritage.getBackbone(newSpec.packing),
    )
  )
    throw createMismatchError('has a different pack.backbone or backbone layer count');
  const spec = {
    ...newSpec,
    model: newSpec.model ?? baseSpec.model,
    packing:
      heritage.merge?.(baseSpec.packing, newSpec.packing, baseSpec.ontology) ?? newSpec.packing,
  };
  // The head count is the only size that the weight shapes do not determine.
  const [baseHeadCount, headCount] = [baseSpec, spec].map(
    ({ model = {} }) => (TRACKERS[tracker].modelSchema.parse(model) as { heads?: number }).heads,
  );
  if (baseHeadCount !== headCount)
    throw createMismatchError(
      `has ${baseHeadCount} for model.heads, but this run has ${headCount}`,
    );

  const [baseRowNames = {}, rowNamesByWeight = {}] = [baseNetwork, networkOf(spec)].map((network) =>
    network.getRowNames?.(),
  );
  function transferWeight(name: string, initialWeight: HostTensor): HostTensor {
    const [trained, names] = [weights[name], rowNamesByWeight[name]];
    if (!trained) return initialWeight;
    const [baseShape, expectedShape] = [trained, initialWeight].map(({ shape }) =>
      shape.slice(names ? 1 : 0).join(),
    );
    if (baseShape !== expectedShape)
      throw createMismatchError(
        `has different sizes: weight "${name}" has shape [${trained.shape}], but this run expects [${initialWeight.shape}]`,
      );
    if (!names) return trained;
    const baseRowIndices = new Map(baseRowNames[name]?.map((row, index) => [row, index]));
    const [data, width] = [
      initialWeight.data.slice(),
      initialWeight.data.length / initialWeight.shape[0]!,
    ];
    names.forEach((row, index) => {
      const baseIndex = baseRowIndices.get(row);
      if (baseIndex !== undefined)
        data.set(trained.data.subarray(baseIndex * width, (baseIndex + 1) * width), index * width);
    });
    return { shape: initialWeight.shape, data };
  }
  return {
    spec,
    transferWeights: (initialWeights) =>
      Object.fromEntries(
        Object.entries(initialWeights).map(([name, value]) => [name, transferWeight(name, value)]),
      ),
  };
}
