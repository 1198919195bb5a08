/** Shared code of the EDC checks: a seeded corpus sample, and the call to the PyTorch peer. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { createRandom, type Dialog, dialogTable } from '@slotflow/core';
import { readDialogs } from '@slotflow/ingest';
import { fitOntology, labelDialogs } from '@slotflow/label';
import { edc, type Network } from '@slotflow/models';
import {
  createBytePairTokenizer,
  createSamples,
  createSequences,
  getLevels,
  Grammar,
  type Sample,
} from '@slotflow/pack';
import { type HostTensors, writeSafetensors } from '@slotflow/tensor';

import { getReferenceScriptPath, measureCommand, withTemporaryDirectory } from './measure.js';
import { preparePython } from './python.js';

export interface EdcJob {
  readonly dialogs: readonly Dialog[];
  readonly packing: Awaited<ReturnType<typeof edc.fit>>;
  readonly grammar: Grammar;
  readonly network: Network;
  readonly samples: readonly Sample[];
  readonly weights: HostTensors;
}

export async function prepareJob(path: string, count: number, spelling: string): Promise<EdcJob> {
  const dialogs = await Array.fromAsync(dialogTable.rows(readDialogs(path, { split: 'train' })));
  const train = dialogTable.batches(dialogs);
  const ontology = await fitOntology(train);
  const packing = await edc.fit(
    labelDialogs(train, { ontology, tagger: 'none' }),
    ontology,
    edc.packSchema.parse({ spelling }),
  );
  const grammar = new Grammar(createBytePairTokenizer(packing.bytePairs));
  const network = edc.network(ontology, packing, edc.modelSchema.parse({}));
  const samples = createRandom(1)
    .toShuffled(dialogs)
    .slice(0, count)
    .flatMap((dialog) => createSamples(dialog, grammar, packing));
  return { dialogs, packing, grammar, network, samples, weights: await network.loadPretrained!(1) };
}

/** A sample's decoder sequences, as rows of the paper's layout. */
export function toDecoderRows(
  { queries }: Sample,
  { grammar, packing }: EdcJob,
): {
  tokens: readonly number[];
  prompt: number;
  prefixEnd: number;
  task: string;
  depth: number;
  query: number;
}[] {
  return queries.flatMap((query, index) =>
    createSequences(query, grammar, packing).map(({ tokens, prompt }) => {
      const depth = getLevels(query.task).findIndex(
        (level) => grammar.getDelimiterToken(level, 'open') === tokens[prompt - 1],
      );
      return { tokens, prompt, depth, prefixEnd: query.prefixEnd, task: query.task, query: index };
    }),
  );
}

interface ExtraInputs {
  readonly texts?: unknown;
  readonly tensors?: HostTensors;
}

/** Writes the input files of the PyTorch peer. */
export async function writeJob(
  directory: string,
  job: EdcJob,
  extra: ExtraInputs = {},
): Promise<void> {
  const { width } = job.packing.sizes;
  const addedTokenCount = job.grammar.size - job.grammar.tokenizer.size;
  const added = {
    shape: [addedTokenCount, width],
    data: job.weights.tokens!.data.slice(-addedTokenCount * width),
  };
  await writeSafetensors(join(directory, 'ours.safetensors'), { added, ...extra.tensors });
  const samples = job.samples.map((sample) => ({
    tokens: sample.tokens,
    prefixEnds: sample.prefixEnds,
    rows: toDecoderRows(sample, job),
  }));
  await writeFile(
    join(directory, 'job.json'),
    JSON.stringify({ model: job.packing.pretrained, samples, texts: extra.texts }),
  );
}

export function runPeer<Result>(
  task: 'parity' | 'training' | 'prediction',
  job: EdcJob,
  extra?: ExtraInputs,
): Promise<Result> {
  return withTemporaryDirectory(async (directory) => {
    await writeJob(directory, job, extra);
    const python = preparePython(['torch', 'transformers']);
    const { stdout } = await measureCommand([
      python,
      getReferenceScriptPath('edc_paper.py'),
      task,
      directory,
    ]);
    return JSON.parse(stdout) as Result;
  });
}
