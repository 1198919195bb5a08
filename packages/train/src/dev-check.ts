import { setImmediate } from 'node:timers/promises';

import {
  type Batch,
  createSource,
  type Dialog,
  dialogTable,
  InputError,
  type RowInput,
  type Source,
  toBatches,
} from '@slotflow/core';
import { score } from '@slotflow/evaluate';
import { labelDialogs, type Mention, type Tagger } from '@slotflow/label';
import { TRACKERS } from '@slotflow/models';
import { feedsOf, type PackedBatch, packedTable } from '@slotflow/pack';
import type { Program } from '@slotflow/tensor';
import { type Model, predictDialogs } from '@slotflow/track';

import type { DevCheck } from './loop.js';
import type { DevMetrics } from './run-state.js';
import type { TrainSettings } from './settings.js';

/** Dialogs per prediction batch, which bounds the latency of an abort. */
const PREDICTION_BATCH_SIZE = 32;

export interface DevData {
  /** The dev split, used to select the best weights. If undefined, the final weights are used. */
  readonly dev?: RowInput<Dialog> | undefined;
  /** The packed dev batches, used to compute dev loss and token accuracy. */
  readonly devPacks?: Source<Batch<PackedBatch>> | undefined;
}

/** Yields to the event loop after each item, because native calls block signal handlers. */
function withAbortSignal<T>(source: Source<T>, signal: AbortSignal | undefined): Source<T> {
  return createSource(async function* (options) {
    for await (const item of source.open({ ...options, signal })) {
      yield item;
      await setImmediate();
    }
  });
}

/**
 * Caches the tagger's output, because dev is constant across evaluations and a learned tagger is
 * slow.
 */
function memoizeTagger(tagger: Tagger): Tagger {
  const mentionsByText = new Map<string, Mention[]>();
  return {
    async tag(texts, signal) {
      const uncachedTexts = texts.filter((text) => !mentionsByText.has(text));
      (await tagger.tag(uncachedTexts, signal)).forEach((mentions, i) =>
        mentionsByText.set(uncachedTexts[i]!, mentions),
      );
      return texts.map((text) => mentionsByText.get(text)!);
    },
  };
}

/** Creates a tracker's dev evaluation, whose `merit` is the metric that `select` names. */
export function createDevCheck(
  { spec, network, tagger: baseTagger }: Omit<Model, 'session'>,
  { dev, devPacks: storedPacks }: DevData,
  select: TrainSettings['select'],
  /** Whether the spec's tokenizer differs from the tokenizer of the stored packs. */
  repack: boolean,
): DevCheck | undefined {
  const tagger = memoizeTagger(baseTagger);
  const { ontology, packing } = spec;
  const devPacks =
    repack && storedPacks && dev
      ? TRACKERS[spec.tracker].pack(labelDialogs(dev, { ontology, ...spec.label, tagger }), {
          ontology,
          packing,
        })
      : storedPacks;
  if (select === 'accuracy' && !(network.traceAccuracy && devPacks)) {
    throw new InputError({
      cause:
        'train.select is "accuracy", which needs a tracker that generates text, and packs of dev',
      remedy: 'Set it to "jga".',
    });
  }
  if (!dev && select === 'jga') return undefined;
  const teacherForcedProgram: Program = {
    devLoss: network.loss(false),
    ...(network.traceAccuracy ? { devAccuracy: network.traceAccuracy() } : {}),
  };
  return {
    programs: [teacherForcedProgram, ...network.programs],
    async run(session, signal) {
      const sums = new Map<string, number>();
      let targetCount = 0;
      for await (const { tensors, targets } of devPacks
        ? withAbortSignal(packedTable.rows(devPacks), signal)
        : []) {
        if (targets === 0) continue;
        const outputs = await session.runAsync(teacherForcedProgram, feedsOf(tensors));
        for (const [name, { data }] of Object.entries(outputs)) {
          sums.set(name, (sums.get(name) ?? 0) + targets * data[0]!);
        }
        targetCount += targets;
      }
      const metrics: DevMetrics = Object.fromEntries(
        [...sums].map(([name, sum]) => [name, sum / targetCount]),
      );
      if (select === 'accuracy') return { merit: metrics.devAccuracy ?? 0, metrics };
      const devBatches = withAbortSignal(
        dialogTable.batches(dialogTable.rows(toBatches(dialogTable, dev!)), PREDICTION_BATCH_SIZE),
        signal,
      );
      const { jga } = await score(
        dev!,
        predictDialogs(devBatches, { spec, network, tagger, session }),
      );
      return { merit: jga, metrics: { devJga: jga, ...metrics } };
    },
  };
}
