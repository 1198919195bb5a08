export type Settings = Record<string, unknown>;

/**
 * Creates a recipe with the EDC paper's settings: bart-base, no augmentation, no weight averaging.
 */
function createEdcRecipe(pack: Settings, train: Settings): Settings {
  return {
    tracker: 'edc',
    pack: { closing: true, ...pack },
    train: {
      warmup: 0.4,
      weightDecay: 0.01,
      decayVectors: true,
      substitution: 0,
      averaging: 0,
      ...train,
    },
  };
}

/** The paper evaluates token accuracy on dev five times per epoch. */
function createPaperTrainSettings(learningRate: number, epochs: number): Settings {
  return { learningRate, epochs, select: 'accuracy', devChecks: 5 * epochs };
}

/** The SVT-DST paper's encoder, with the W2NER paper's settings for CoNLL-2003. */
const PAPER_W2NER = {
  encoder: 'google-bert/bert-large-cased',
  layers: 24,
  tuning: { frozenEmbeddings: false, rate: 0.01 },
  lstmWidth: 384,
  channels: 96,
  hiddenWidth: 128,
  biaffineWidth: 768,
  wordDropout: 0.5,
  channelDropout: 0.5,
  outputDropout: 0.33,
  windowWords: 256,
  epochs: 10,
  epochUtterances: 1_000_000,
  batchSize: 12,
  learningRate: 1e-3,
  substitution: 0,
};

/** Recipes by name. Each contains only its overrides of the default recipe, `quick`. */
export const BUILT_IN_RECIPES = new Map<string, Settings>([
  ['quick', {}],
  [
    'accurate',
    {
      pack: {
        backbone: 'sentence-transformers/all-MiniLM-L6-v2',
        backboneLayers: 3,
        windowTokens: 512,
        utteranceTokens: 256,
      },
      model: { encoderLayers: 1, muonRate: 3, tuning: { rate: 0.15, frozenLayers: 1 } },
      train: { epochs: 'few', substitution: 'often', devChecks: 2 },
    },
  ],
  // Substitution prevents BART from memorizing training values, and halves the epochs needed.
  [
    'edc',
    createEdcRecipe(
      {},
      { learningRate: 1e-4, warmup: 0.1, epochs: 4, substitution: 0.5, devChecks: 2 },
    ),
  ],
  ['edc-sim-m', createEdcRecipe({}, createPaperTrainSettings(5e-5, 8))],
  ['edc-sim-r', createEdcRecipe({}, createPaperTrainSettings(2e-5, 6))],
  ['edc-m2m', createEdcRecipe({}, createPaperTrainSettings(5e-5, 6))],
  [
    'edc-multiwoz',
    createEdcRecipe(
      { spelling: 'multiwoz', tasks: ['state', 'systemActs'] },
      createPaperTrainSettings(5e-5, 5),
    ),
  ],
  [
    'edc-small',
    {
      tracker: 'edc',
      pack: { backbone: {}, batchSize: 4 },
      model: { dropout: 0 },
      // With less substitution, the model memorizes training values and does not learn to copy.
      train: { epochs: 60, beta2: 0.98, substitution: 0.9, averaging: 0, devChecks: 4 },
    },
  ],
  [
    'svt',
    {
      tracker: 'svt',
      label: { tagger: 'w2ner', w2ner: PAPER_W2NER },
      train: {
        epochs: 12,
        devChecks: 12,
        learningRate: 1e-4,
        warmup: 0.1,
        epsilon: 1e-6,
        weightDecay: 0.01,
        hideWords: 0.1,
        hideMentions: 0,
        substitution: 0,
        averaging: 0,
      },
    },
  ],
  [
    'svt-small',
    {
      tracker: 'svt',
      pack: {
        backbone: 'cross-encoder/ms-marco-TinyBERT-L2-v2',
        context: 'pce',
        previous: 'value',
        batchRounds: 48,
        hideState: 0.1,
      },
      model: {
        encoder: { frozenLayers: 0, frozenEmbeddings: false, rate: 0.2 },
        vectors: 'whitened',
        mix: 'both',
        dropout: 0,
      },
      train: { learningRate: 1.5e-3, beta2: 0.98, hideMentions: 0, devChecks: 4 },
    },
  ],
]);
