/** A tiny BERT with random weights, saved in the Transformers format. */
import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { createRandom } from '@slotflow/core';
import { filled, uniformInitializer, writeSafetensors } from '@slotflow/tensor';

const LETTERS = [...'abcdefghijklmnopqrstuvwxyz0123456789'];

/**
 * Returns the model directory, which the caller must remove. A word that is not in `words` is
 * tokenized into characters.
 */
export async function writeTinyBert({ words = [], width = 16, layers = 2, positions = 512 } = {}) {
  const directory = await mkdtemp(join(tmpdir(), 'slotflow-bert-'));
  const specialTokens = ['[PAD]', '[UNK]', '[CLS]', '[SEP]'];
  const subwords = [
    ...new Set([...specialTokens, ...LETTERS, ...LETTERS.map((c) => `##${c}`), ...words]),
  ];
  const tensors = {};
  const addTensor = (name, shape, initializer) =>
    (tensors[name] = {
      shape,
      data: initializer(shape[0] * (shape[1] ?? 1), createRandom(1, name)),
    });
  const addDenseWeights = (name, outputSize, inputSize) => {
    addTensor(`${name}.weight`, [outputSize, inputSize], uniformInitializer(inputSize ** -0.5));
    addTensor(`${name}.bias`, [outputSize], uniformInitializer(0.02));
  };
  const addNormWeights = (name) => {
    addTensor(`${name}.LayerNorm.weight`, [width], filled(1));
    addTensor(`${name}.LayerNorm.bias`, [width], filled(0));
  };
  const tables = { word: subwords.length, position: positions, token_type: 2 };
  for (const [name, rows] of Object.entries(tables))
    addTensor(
      `embeddings.${name}_embeddings.weight`,
      [rows, width],
      uniformInitializer(name === 'word' ? 1 : 0.3),
    );
  addNormWeights('embeddings');
  for (let index = 0; index < layers; index++) {
    const layer = `encoder.layer.${index}`;
    for (const part of ['self.query', 'self.key', 'self.value', 'output.dense'])
      addDenseWeights(`${layer}.attention.${part}`, width, width);
    addNormWeights(`${layer}.attention.output`);
    addDenseWeights(`${layer}.intermediate.dense`, 2 * width, width);
    addDenseWeights(`${layer}.output.dense`, width, 2 * width);
    addNormWeights(`${layer}.output`);
  }
  await writeSafetensors(join(directory, 'model.safetensors'), tensors);
  const writeJson = (name, json) => writeFile(join(directory, name), JSON.stringify(json));
  await writeJson('config.json', {
    model_type: 'bert',
    vocab_size: subwords.length,
    max_position_embeddings: positions,
    hidden_size: width,
    num_attention_heads: 2,
    intermediate_size: 2 * width,
    num_hidden_layers: layers,
  });
  await writeJson('tokenizer.json', {
    normalizer: { type: 'BertNormalizer', clean_text: true, lowercase: true },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    model: {
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      vocab: Object.fromEntries(subwords.map((subword, id) => [subword, id])),
    },
  });
  return directory;
}
