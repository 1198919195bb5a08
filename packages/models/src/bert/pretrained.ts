/** Reads a BERT-family model in the Hugging Face Transformers format. */
import { readJsonFile } from '@slotflow/core';
import { subwordsSchema } from '@slotflow/pack';
import { createDropout, type HostTensors, type Variable, variablesOf } from '@slotflow/tensor';
import { z } from 'zod';

import { type DownloadOptions, resolveModelFile } from '../hub.js';
import { groupRows } from '../layers/groups.js';
import { declareIntegerInput } from '../layers/indices.js';
import { createFullLayout } from '../layers/post-norm.js';
import {
  createLiteralSchema,
  readWeights,
  resolveTransformersFiles,
  type WeightNaming,
} from '../transformers-files.js';
import { Bert, type BertSizes, bertSizesSchema } from './bert.js';

const REMEDY = 'Name a BERT model, such as sentence-transformers/all-MiniLM-L6-v2.';

export const pretrainedBertSchema = z.object({
  /** A hub name or a directory. It is read only when training starts. */
  model: z.string(),
  sizes: bertSizesSchema,
  subwords: subwordsSchema,
});

/**
 * A pretrained encoder's definition without its weights, as plain JSON that is saved with a model.
 */
export type PretrainedBert = z.infer<typeof pretrainedBertSchema>;

const configSchema = z.object({
  model_type: createLiteralSchema('bert'),
  hidden_act: createLiteralSchema('gelu').optional(),
  position_embedding_type: createLiteralSchema('absolute').optional(),
  vocab_size: z.int(),
  max_position_embeddings: z.int(),
  type_vocab_size: z.int().min(2).default(2),
  hidden_size: z.int(),
  num_attention_heads: z.int(),
  intermediate_size: z.int(),
  num_hidden_layers: z.int(),
  layer_norm_eps: z.number().default(1e-12),
});

async function readSizes(model: string, options?: DownloadOptions): Promise<BertSizes> {
  const file = await resolveModelFile(model, 'config.json', options);
  const config = await readJsonFile(file, configSchema, REMEDY);
  return {
    vocabulary: config.vocab_size,
    positions: config.max_position_embeddings,
    segments: config.type_vocab_size,
    width: config.hidden_size,
    heads: config.num_attention_heads,
    feedForward: config.intermediate_size,
    layers: config.num_hidden_layers,
    epsilon: config.layer_norm_eps,
  };
}

/**
 * Returns the paths of the model's files. Validates the configuration before downloading the
 * weights.
 */
export async function resolveBertFiles(
  model: string,
  options?: DownloadOptions,
): Promise<string[]> {
  const bert = new Bert('bert', await readSizes(model, options), createDropout(0));
  const ids = declareIntegerInput('token');
  const states = bert.encode(
    { tokens: ids, positions: ids, segments: ids },
    createFullLayout(groupRows(ids)),
  );
  return resolveTransformersFiles(
    model,
    variablesOf([{ output: states.at(-1)! }]),
    NAMING,
    options,
  );
}

/** Reads the sizes and the tokenizer of `model`. Only the lowest `layers` layers are used. */
export async function readBert(model: string, layers = Infinity): Promise<PretrainedBert> {
  const sizes = await readSizes(model);
  const file = await resolveModelFile(model, 'tokenizer.json');
  const subwords = await readJsonFile(file, subwordsSchema, REMEDY);
  return {
    model,
    sizes: { ...sizes, layers: Math.min(layers, sizes.layers) },
    subwords: subwords.model.type === 'Unigram' ? { ...subwords, wholeUtterance: true } : subwords,
  };
}

const NAMING: WeightNaming = {
  renames: [
    [/^[^.]+\.(\d)/, 'encoder.layer.$1'],
    [/^[^.]+\.tokens$/, 'embeddings.word_embeddings.weight'],
    [/^[^.]+\.positions$/, 'embeddings.position_embeddings.weight'],
    [/^[^.]+\.segments$/, 'embeddings.token_type_embeddings.weight'],
    [/^[^.]+\.norm/, 'embeddings.LayerNorm'],
    [/self\.(query|key|value)/, 'attention.self.$1'],
    [/self\.out/, 'attention.output.dense'],
    [/self\.norm/, 'attention.output.LayerNorm'],
    [/feedForward\.in/, 'intermediate.dense'],
    [/feedForward\.out/, 'output.dense'],
    [/feedForward\.norm/, 'output.LayerNorm'],
  ],
  // A model with a task head prefixes its weight names, and legacy checkpoints use TensorFlow's
  // names for layer norm weights.
  getAliases: (transformersName) =>
    [
      transformersName,
      transformersName.replace('Norm.weight', 'Norm.gamma').replace('Norm.bias', 'Norm.beta'),
    ].flatMap((name) => [name, `bert.${name}`]),
};

/** Reads the values of the `variables` that belong to a `Bert` whose name is in `names`. */
export function readBertWeights(
  model: string,
  variables: readonly Variable[],
  ...names: string[]
): Promise<HostTensors> {
  const bertVariables = variables.filter(({ name }) => names.includes(name.split('.')[0]!));
  return readWeights(model, bertVariables, NAMING);
}
