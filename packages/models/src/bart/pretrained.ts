/** Reads a BART model in the Hugging Face Transformers format. */
import { createRandom, InputError, type Random, readJsonFile } from '@slotflow/core';
import type { BytePairs } from '@slotflow/pack';
import {
  createDropout,
  type HostTensor,
  type HostTensors,
  type Variable,
  variablesOf,
} from '@slotflow/tensor';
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
import { Bart, TOKEN_TABLE } from './bart.js';
import type { BartSizes } from './sizes.js';

const REMEDY = 'Name a BART model, such as facebook/bart-base.';

const configSchema = z
  .object({
    model_type: createLiteralSchema('bart'),
    activation_function: createLiteralSchema('gelu').optional(),
    scale_embedding: createLiteralSchema(false).optional(),
    normalize_before: createLiteralSchema(false).optional(),
    add_final_layer_norm: createLiteralSchema(false).optional(),
    tie_word_embeddings: createLiteralSchema(true).optional(),
    d_model: z.int(),
    encoder_attention_heads: z.int(),
    decoder_attention_heads: z.int(),
    encoder_ffn_dim: z.int(),
    decoder_ffn_dim: z.int(),
    encoder_layers: z.int(),
    decoder_layers: z.int(),
    max_position_embeddings: z.int(),
  })
  .refine(
    (config) =>
      config.encoder_attention_heads === config.decoder_attention_heads &&
      config.encoder_ffn_dim === config.decoder_ffn_dim,
    'an encoder and a decoder of different sizes are not supported',
  );

const tokenizerSchema = z.object({
  normalizer: z.null(),
  pre_tokenizer: z.object({ type: createLiteralSchema('ByteLevel') }),
  model: z.object({
    vocab: z.custom<Record<string, number>>((vocab) => typeof vocab === 'object' && vocab !== null),
    merges: z.array(
      z.union([z.string(), z.tuple([z.string(), z.string()]).transform((pair) => pair.join(' '))]),
    ),
  }),
});

/**
 * Returns the paths of the model's files. Validates the configuration before downloading the
 * weights.
 */
export async function resolveBartFiles(
  model: string,
  options?: DownloadOptions,
): Promise<string[]> {
  const variables = listVariables(await readBartSizes(model, options));
  return resolveTransformersFiles(model, variables, NAMING, options);
}

function listVariables(sizes: BartSizes): Variable[] {
  const bart = new Bart(sizes, 1, createDropout(0));
  const ids = declareIntegerInput('token');
  const layout = createFullLayout(groupRows(ids));
  const output = bart.decode(ids, ids, {
    self: layout,
    extendSelfKeyValues: (_, rows) => bart.splitHeads(rows, layout.groups),
    cross: layout,
    crossKeyValues: bart.projectCrossKeyValues(bart.encode(ids, layout), layout.groups),
  });
  return variablesOf([{ output }]);
}

export async function readBartSizes(model: string, options?: DownloadOptions): Promise<BartSizes> {
  const config = await readJsonFile(
    await resolveModelFile(model, 'config.json', options),
    configSchema,
    REMEDY,
  );
  return {
    width: config.d_model,
    heads: config.encoder_attention_heads,
    feedForward: config.encoder_ffn_dim,
    encoderLayers: config.encoder_layers,
    decoderLayers: config.decoder_layers,
    positions: config.max_position_embeddings,
  };
}

export async function readBartPairs(model: string): Promise<BytePairs> {
  const { model: bpe } = await readJsonFile(
    await resolveModelFile(model, 'tokenizer.json'),
    tokenizerSchema,
    REMEDY,
  );
  const subwords = Object.entries(bpe.vocab).sort((a, b) => a[1] - b[1]);
  return { pieces: subwords.map(([subword]) => subword), merges: bpe.merges };
}

const RENAMES: [RegExp, string][] = [
  [/^tokens$/, 'shared.weight'],
  [/^(\w+)\.positions$/, '$1.embed_positions.weight'],
  [/^(\w+)\.norm/, '$1.layernorm_embedding'],
  [/^(\w+)\.(\d)/, '$1.layers.$2'],
  [/feedForward\.in/, 'fc1'],
  [/feedForward\.out/, 'fc2'],
  [/feedForward\.norm/, 'final_layer_norm'],
  [/\.self\./, '.self_attn.'],
  [/\.cross\./, '.encoder_attn.'],
  [/attn\.norm/, 'attn_layer_norm'],
  [/attn\.(?:(q)uery|(k)ey|(v)alue|(out))/, 'attn.$1$2$3$4_proj'],
];

/** A tied embedding table may be saved under any of these names. */
const TIED_NAMES = ['shared.weight', 'decoder.embed_tokens.weight', 'encoder.embed_tokens.weight'];

const NAMING: WeightNaming = {
  renames: RENAMES,
  getAliases: (transformersName) =>
    (TIED_NAMES.includes(transformersName) ? TIED_NAMES : [transformersName]).flatMap((name) => [
      name,
      `model.${name}`,
    ]),
  resizableName: TOKEN_TABLE,
};

/**
 * Extends an embedding table to `totalRows` rows, sampled from a Gaussian with each column's mean
 * and standard deviation.
 */
function extendEmbedding(
  { shape: [rows = 0, width = 0], data }: HostTensor,
  totalRows: number,
  random: Random,
): HostTensor {
  const result = new Float32Array(totalRows * width);
  result.set(data);
  const [sums, squares] = [new Float64Array(width), new Float64Array(width)];
  for (let i = 0; i < data.length; i++) {
    sums[i % width]! += data[i]!;
    squares[i % width]! += data[i]! ** 2;
  }
  for (let i = data.length; i < result.length; i++) {
    const mean = sums[i % width]! / rows;
    const gaussian =
      Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());
    result[i] = mean + gaussian * Math.sqrt(Math.max(0, squares[i % width]! / rows - mean ** 2));
  }
  return { shape: [totalRows, width], data: result };
}

/**
 * Reads a value for each of `variables`. Only the embedding rows of added tokens are randomly
 * initialized.
 */
export async function readBartWeights(
  model: string,
  variables: readonly Variable[],
  seed: number,
): Promise<HostTensors> {
  const weights = await readWeights(model, variables, NAMING);
  const table = weights[TOKEN_TABLE];
  const rowCount = variables.find(({ name }) => name === TOKEN_TABLE)?.shape[0] ?? 0;
  if (!table || table.shape[0] === rowCount) return weights;
  if (table.shape[0]! > rowCount) {
    const cause = 'its token embedding has more rows than tokenizer.json has tokens';
    throw new InputError({ file: model, cause, remedy: REMEDY });
  }
  return {
    ...weights,
    [TOKEN_TABLE]: extendEmbedding(table, rowCount, createRandom(seed, TOKEN_TABLE)),
  };
}
