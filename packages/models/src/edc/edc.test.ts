import { dialogTable, stripGold } from '@slotflow/core';
import { fitOntology, labelDialogs, labelledTable } from '@slotflow/label';
import {
  createBytePairTokenizer,
  createDecoderTensors,
  createEncoderTensors,
  createSamples,
  createSequences,
  feedsOf,
  Grammar,
  packSamples,
  PrefixTree,
  toVectorTensors,
} from '@slotflow/pack';
import {
  adamWStep,
  compile,
  computeGradients,
  createDropout,
  initialValues,
  openEager,
  stepFeeds,
} from '@slotflow/tensor';
import { expect, it, onTestFinished } from 'vitest';

import { Bart } from '../bart/bart.js';
import { withGenerator } from '../decoding/edc/generator.js';
import { FERRY_DIALOGS } from '../ferry.fixture.js';
import { edc } from './edc.js';
import { traceDecodingPrograms, traceTeacherForcing } from './graphs.js';

const ADAM = { beta1: 0.9, beta2: 0.98, epsilon: 1e-8, weightDecay: 0, clipNorm: 1 };
const dialogs = FERRY_DIALOGS.map((turns, id) => ({
  id: `${id}`,
  split: 'train',
  turns: turns.map((turn) => ({
    ...turn,
    acts: [
      { domain: 'ferry', intent: turn.text.endsWith('?') ? 'ASK' : 'TELL', slot: '', value: '' },
    ],
  })),
}));

async function prepareModel(settings = {}, width = 8) {
  const ontology = await fitOntology(dialogTable.batches(dialogs));
  const backbone = {
    width,
    heads: 2,
    feedForward: 2 * width,
    encoderLayers: 2,
    decoderLayers: 2,
    positions: 128,
  };
  const labelRows = (rows) => labelDialogs(dialogTable.batches(rows), { ontology });
  const packing = await edc.fit(
    labelRows(dialogs),
    ontology,
    edc.packSchema.parse({ backbone, ...settings }),
  );
  const grammar = new Grammar(createBytePairTokenizer(packing.bytePairs));
  return {
    packing,
    grammar,
    samples: dialogs.flatMap((dialog) => createSamples(dialog, grammar, packing)),
    bart: new Bart(packing.sizes, grammar.size, createDropout(0)),
    network: edc.network(ontology, packing, { dropout: 0.2 }),
    unlabelled: await Array.fromAsync(labelledTable.rows(labelRows(dialogs.map(stripGold)))),
  };
}

async function openSession(programs, seed = 1) {
  const session = await compile(programs);
  onTestFinished(() => session.close());
  session.write(initialValues(session.variables, seed));
  return session;
}

async function trainSession(loss, programs, { tensors }, steps) {
  const program = adamWStep(loss, ADAM);
  const session = await openSession([program, ...programs]);
  for (let step = 1; step <= steps; step++) {
    const learningRate = 0.008 * Math.min(step / 30, (2 * (steps + 1 - step)) / steps, 1);
    session.run(program, { ...feedsOf(tensors), ...stepFeeds({ seed: 1, step, learningRate }) });
  }
  return session;
}

function expectClose(actual, expected) {
  expect(actual.length).toBe(expected.length);
  const scale = Math.max(1e-4, ...expected.map(Math.abs));
  expect(Math.max(...actual.map((value, i) => Math.abs(value - expected[i]))) / scale).toBeLessThan(
    2e-3,
  );
}

/**
 * Creates feeds in the paper's layout: each sequence is a separate row with a copy of the encoder
 * input.
 */
function createReferenceFeeds(rows) {
  const [scoredNode, scoredToken] = [[], []];
  let offset = 0;
  const trees = rows.map(({ prefixEnd, tokens, prompt }, sample) => {
    const tree = new PrefixTree();
    tree.insert(tokens);
    for (let index = prompt; index < tokens.length; index++) {
      scoredNode.push(offset + index - 1);
      scoredToken.push(tokens[index]);
    }
    offset += tokens.length;
    return { tree, sample, prefixEnd };
  });
  return feedsOf([
    ...createEncoderTensors(rows.map(({ sample }) => sample)),
    ...createDecoderTensors(trees),
    ...toVectorTensors({ scoredNode, scoredToken }),
  ]);
}

function createReferenceRows(samples, grammar, packing) {
  return samples.flatMap((sample) =>
    sample.queries.flatMap((query) =>
      createSequences(query, grammar, packing).map((sequence) => ({
        sample,
        prefixEnd: query.prefixEnd,
        ...sequence,
      })),
    ),
  );
}

it('computes the plain layout’s loss and gradients in the lean layout, with fewer rows', async () => {
  const { samples, grammar, packing, bart } = await prepareModel();
  const { loss } = traceTeacherForcing(bart);
  const program = {
    loss,
    ...Object.fromEntries(
      computeGradients(loss).map((entry) => [entry.variable.name, entry.gradient]),
    ),
  };
  const session = await openSession([program]);
  const feeds = [
    feedsOf(packSamples(samples, grammar, packing).tensors),
    createReferenceFeeds(createReferenceRows(samples, grammar, packing)),
  ];
  const [lean, plain] = feeds.map((layoutFeeds) => session.run(program, layoutFeeds));
  for (const name of Object.keys(program)) expectClose(lean[name].data, plain[name].data);
  expect(Object.keys(program)).toHaveLength(session.variables.length + 1);
  expect(feeds[0].node.data.length).toBeLessThan(0.7 * feeds[1].node.data.length);
});

it('computes the same loss under PCE as when encoding each dialog prefix separately', async () => {
  const { samples, grammar, packing, bart } = await prepareModel();
  const program = { loss: traceTeacherForcing(bart).loss };
  const session = await openSession([program]);
  const computeLoss = (row, sample) =>
    session.run(program, createReferenceFeeds([{ ...row, sample }])).loss.data[0];
  for (const row of createReferenceRows([samples[1]], grammar, packing).slice(0, 12)) {
    const { tokens, prefixEnds } = row.sample;
    const prefix = {
      tokens: tokens.slice(0, row.prefixEnd),
      prefixEnds: prefixEnds.slice(0, row.prefixEnd),
    };
    const changed = { ...prefix, tokens: prefix.tokens.with(1, 40).with(2, 41) };
    expect(computeLoss(row, row.sample)).toBeCloseTo(computeLoss(row, prefix), 5);
    expect(computeLoss(row, changed)).not.toBe(computeLoss(row, prefix));
  }
});

it('computes the same gradients as eager tfjs, with dropout enabled', async () => {
  const { samples, grammar, packing, network } = await prepareModel();
  const loss = network.loss(true);
  const program = Object.fromEntries(
    computeGradients(loss).map((entry) => [entry.variable.name, entry.gradient]),
  );
  const session = await openSession([program]);
  const eager = await openEager(loss, session.read('weights'), ADAM);
  onTestFinished(() => eager.close());
  const feeds = {
    ...feedsOf(packSamples(samples, grammar, packing).tensors),
    ...stepFeeds({ seed: 1, step: 3, learningRate: 0 }),
  };
  const [actual, expected] = [
    session.run(program, feeds),
    eager.computeLossAndGradients(feeds).gradients,
  ];
  for (const name of Object.keys(program)) expectClose(actual[name].data, expected[name].data);
});

it('generates the same greedy tokens with the KV cache as without it', async () => {
  const { samples, grammar, packing, bart } = await prepareModel({}, 32);
  const [programs, teacherForcing] = [
    traceDecodingPrograms(bart, packing.sizes),
    traceTeacherForcing(bart),
  ];
  // Trains briefly, because an untrained model outputs the same token for any input.
  const session = await trainSession(
    teacherForcing.loss,
    [programs.begin, programs.extend, teacherForcing],
    packSamples(samples, grammar, packing),
    100,
  );
  const trees = samples.flatMap(({ queries }, sample) =>
    queries.map(({ prefixEnd }) => ({ tree: new PrefixTree(), sample, prefixEnd })),
  );
  await withGenerator(session, programs, samples, async (generate) => {
    for (const paths of [[[]], [['ferry'], ['ferry', 'day'], ['cabin']]]) {
      const requests = trees.slice(paths.length).flatMap((tree, index) =>
        paths.map((path) => ({
          tree,
          prompt: grammar.createNodePrompt('state', path),
          stopTokens: [],
          maxTokens: 1 + (index % 5),
        })),
      );
      const generated = (await generate(requests)).map(({ tokens }) => tokens);
      const rows = requests.map(({ tree, prompt }, index) => ({
        sample: samples[tree.sample],
        prefixEnd: tree.prefixEnd,
        tokens: [...prompt, ...generated[index]],
        prompt: prompt.length,
      }));
      expect(new Set(generated.flat()).size).toBeGreaterThan(3);
      expect(session.run(teacherForcing, createReferenceFeeds(rows)).accuracy.data[0]).toBe(1);
    }
  });
});

it.each(['tree', 'sequence'])(
  'returns a state for each round from an untrained %s decoder',
  async (target) => {
    const { network, unlabelled } = await prepareModel({ target });
    const predictions = await network.decode(await openSession(network.programs), unlabelled);
    const emptyRound = { state: [], evidence: [], confidence: expect.closeTo(0, 1) };
    expect(predictions.map(({ rounds }) => rounds)).toEqual(
      [2, 3, 2].map((count) => Array(count).fill(emptyRound)),
    );
  },
);

it('returns the same predictions for overlapping calls on one session as for sequential calls', async () => {
  const { network, unlabelled } = await prepareModel();
  const session = await openSession(network.programs);
  const decodeDialog = (dialog) => network.decode(session, [dialog]);
  const expected = await Array.fromAsync(unlabelled, decodeDialog);
  expect(await Promise.all(unlabelled.map(decodeDialog))).toEqual(expected);
});

it.each([
  ['pce', 'tree'],
  ['sce', 'sequence'],
])(
  'overfits the states and acts of a few dialogs, with context %s and target %s',
  async (context, target) => {
    const { network, unlabelled, samples, grammar, packing } = await prepareModel(
      { context, target },
      32,
    );
    const session = await trainSession(
      network.loss(false),
      network.programs,
      packSamples(samples, grammar, packing),
      300,
    );
    const [first, second] = await network.decode(session, unlabelled, { acts: true });
    expect(new Set(second.rounds[1].state)).toEqual(new Set(dialogs[1].turns[3].state));
    const { state, confidence, evidence } = second.rounds[1];
    expect(evidence).toMatchObject(state.map(({ domain, slot }) => ({ domain, slot })));
    // A slot's tokens are a subset of the state's tokens, so its confidence is higher.
    for (const slotEvidence of evidence)
      expect(slotEvidence.confidence).toBeGreaterThan(confidence);
    expect(first.rounds[0]).toEqual({
      confidence: expect.closeTo(1, 0),
      evidence: [{ domain: 'ferry', slot: 'port', confidence: expect.closeTo(1, 0) }],
      state: dialogs[0].turns[0].state,
      userActs: dialogs[0].turns[0].acts,
      ...(context === 'pce' ? { systemActs: dialogs[0].turns[1].acts } : {}),
    });
  },
);
