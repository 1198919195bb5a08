import {
  type Batch,
  batchItems,
  createRandom,
  createSource,
  type Dialog,
  dialogTable,
  InputError,
  type RowInput,
  shuffle,
  type Source,
  toBatches,
} from '@slotflow/core';
import {
  createWeakLabeller,
  type Ontology,
  SpanScorer,
  type SubstituteOptions,
} from '@slotflow/label';
import {
  createTagging,
  prepareTaggerTraining,
  type TaggedText,
  type TaggerSpec,
  type TrainedTagger,
  type W2nerSettings,
} from '@slotflow/models';

import { type DevCheck, type LoopOptions, type LoopResult, runLoop } from './loop.js';
import { checkOntology, scanDataset } from './scan-dataset.js';
import { resolveSettings } from './settings.js';

/** The optimiser settings of the original W2NER. */
const OPTIMIZER = { warmup: 0.1, weightDecay: 0, clipNorm: 1, averaging: 0 };
/**
 * Dev may contain few names, so half is scored with its original values and half with substituted
 * values.
 */
const DEV_SUBSTITUTION = 0.5;
const MAX_DEV_CHECKS = 10;

export interface TaggerOptions extends LoopOptions {
  readonly ontology: Ontology;
  /** The dev split, used to select weights by span F1. If undefined, the final weights are used. */
  readonly dev?: RowInput<Dialog> | undefined;
  readonly settings?: Partial<W2nerSettings>;
}

export interface TaggerResult extends LoopResult {
  readonly tagger: TrainedTagger;
}

/**
 * Trains W2NER on the ontology's matches in the train split, with value substitution resampled in
 * each epoch.
 */
export async function trainTagger(
  trainDialogs: RowInput<Dialog>,
  options: TaggerOptions,
): Promise<TaggerResult> {
  const { ontology, seed = 1 } = options;
  const dialogs = toBatches(dialogTable, trainDialogs);
  const dev = options.dev && toBatches(dialogTable, options.dev);
  const digests = [
    (await scanDataset(dialogs, 'train')).digest,
    dev && (await scanDataset(dev, 'dev')).digest,
  ];
  checkOntology(ontology);
  const network = await prepareTaggerTraining(ontology, options.settings ?? {});
  const { spec, lexicon } = network;
  const { epochs, learningRate, substitution, batchSize, epochUtterances, devUtterances } =
    spec.settings;
  const augmentOptions = { ontology, seed, lexicon };

  const { texts, count } = await sampleTexts(dialogs, epochUtterances, {
    ...augmentOptions,
    chance: substitution,
  });
  if (count === 0) {
    throw new InputError({
      cause: 'no labelled train dialog has any text, so the tagger has nothing to learn from',
      remedy: 'Check that the text was read: `slotflow export` shows it.',
    });
  }
  const batches = createSource(async function* (openOptions) {
    const random = createRandom(seed, openOptions.epoch ?? 0, 'windows');
    for await (const group of batchItems(shuffle(texts, seed).open(openOptions), batchSize))
      yield* network.pack(group, random);
  });
  const devSample =
    dev && (await sampleTexts(dev, devUtterances, { ...augmentOptions, chance: DEV_SUBSTITUTION }));

  const devChecks = Math.min(epochs, MAX_DEV_CHECKS);
  const { weights, ...result } = await runLoop(
    {
      network,
      batches,
      rounds: count,
      devCheck: devSample && createSpanDevCheck(spec, await Array.fromAsync(devSample.texts)),
      settings: resolveSettings({ ...OPTIMIZER, epochs, learningRate, devChecks }, count),
      section: 'label.w2ner',
      seed,
      identity: JSON.stringify([spec, seed, digests]),
    },
    options,
  );
  return { tagger: { spec, weights }, ...result };
}

/** Samples a bounded number of weakly labelled utterances uniformly, once per epoch. */
async function sampleTexts(
  batches: Source<Batch<Dialog>>,
  maxCount: number,
  augmentOptions: SubstituteOptions,
): Promise<{ texts: Source<TaggedText>; count: number }> {
  const dialogs = dialogTable.rows(batches);
  // An unlabelled dialog may mention values outside the ontology, which would become false
  // negatives.
  const getUsableTurnIndices = ({ turns }: Dialog): number[] =>
    turns.some(({ state }) => state)
      ? [...turns.keys()].filter((turnIndex) => turns[turnIndex]!.text.trim())
      : [];
  let total = 0;
  for await (const dialog of dialogs) total += getUsableTurnIndices(dialog).length;
  const count = Math.min(maxCount, total);
  const labelDialog = createWeakLabeller(augmentOptions);
  const texts = createSource(async function* (openOptions) {
    const random = createRandom(augmentOptions.seed, openOptions.epoch ?? 0, 'utterances');
    let [neededCount, remainingCount] = [count, total];
    for await (const original of dialogs.open(openOptions)) {
      const sampledIndices = getUsableTurnIndices(original).filter(
        () => random.nextInt(remainingCount--) < neededCount && neededCount--,
      );
      if (sampledIndices.length === 0) continue;
      const { dialog, mentions } = labelDialog(original, openOptions.epoch);
      for (const turnIndex of sampledIndices)
        yield {
          dialog: dialog.id,
          text: dialog.turns[turnIndex]!.text,
          mentions: mentions[turnIndex]!,
        };
    }
  });
  return { texts, count };
}

function createSpanDevCheck(spec: TaggerSpec, dev: readonly TaggedText[]): DevCheck {
  const { program, bindSession: on } = createTagging(spec);
  return {
    programs: [program],
    async run(session, signal) {
      const predictedMentions = await on(session).tag(
        dev.map(({ text }) => text),
        signal,
      );
      const scorer = new SpanScorer();
      dev.forEach(({ mentions }, index) => scorer.add(mentions, predictedMentions[index]!));
      const { f1 } = scorer.getScores();
      return { merit: f1, metrics: { devF1: f1 } };
    },
  };
}
