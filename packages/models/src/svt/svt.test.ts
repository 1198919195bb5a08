import { rm } from 'node:fs/promises';

import { dialogTable, getRounds, stateToTree, stripGold } from '@slotflow/core';
import { fitOntology, labelDialogs, labelledTable } from '@slotflow/label';
import { feedsOf, packedTable } from '@slotflow/pack';
import { adamWStep, compile, initialValues, stepFeeds } from '@slotflow/tensor';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';

import { writeTinyBert } from '../bert/bert.fixture.js';
import { createSystemTurn, createUserTurn, FERRY_DIALOGS } from '../ferry.fixture.js';
import { svt } from './svt.js';

const ADAMW = { beta1: 0.9, beta2: 0.98, epsilon: 1e-8, weightDecay: 0.01, clipNorm: 1 };
const words = FERRY_DIALOGS.flat().flatMap(({ text }) => text.toLowerCase().match(/\w+/g));
const backbone = await writeTinyBert({ words, positions: 64 });
afterAll(() => rm(backbone, { recursive: true }));

const createDialogs = (turnLists) =>
  turnLists.map((turns, id) => ({ id: `${id}`, split: 'train', turns }));
const ontology = await fitOntology(dialogTable.batches(createDialogs(FERRY_DIALOGS)));
const labelTestDialogs = (dialogs) => labelDialogs(dialogTable.batches(dialogs), { ontology });
const fitPacking = (pack, heldOut?) =>
  svt.fit(labelTestDialogs([]), ontology, svt.packSchema.parse({ backbone, ...pack }), heldOut);

async function openModel(pack, model) {
  const packing = await fitPacking(pack);
  const network = svt.network(ontology, packing, svt.modelSchema.parse({ dropout: 0, ...model }));
  const step = adamWStep(network.loss(true), ADAMW, network.tuning);
  const session = await compile([step, ...network.programs]);
  onTestFinished(() => session.close());
  session.write(initialValues(session.variables, 1, await network.loadPretrained(1)));
  const packs = svt.pack(labelTestDialogs(createDialogs(FERRY_DIALOGS)), { ontology, packing });
  const [{ tensors }] = await Array.fromAsync(packedTable.rows(packs));
  return {
    session,
    trainSteps(steps) {
      for (let i = 1; i <= steps; i++)
        session.run(step, {
          ...feedsOf(tensors),
          ...stepFeeds({ seed: 1, step: i, learningRate: 0.01 * (1 - i / (steps + 1)) }),
        });
    },
    async decodeDialogs(turnLists) {
      const dialogs = labelTestDialogs(createDialogs(turnLists).map(stripGold));
      const decoded = await network.decode(
        session,
        await Array.fromAsync(labelledTable.rows(dialogs)),
      );
      return decoded.map(({ rounds }) => rounds);
    },
  };
}

describe.each([
  ['the paper’s design', {}, {}],
  [
    'the small design',
    { context: 'pce', previous: 'value' },
    { encoder: { frozenLayers: 0 }, vectors: 'whitened', mix: 'both', slotLayers: 1 },
  ],
])('%s', (_, pack, model) => {
  it('overfits a tiny corpus, decodes it from predicted states, and changes no frozen weight', async () => {
    const { session, trainSteps, decodeDialogs } = await openModel(pack, model);
    const before = session.read('weights');
    const [[, untrained]] = await decodeDialogs(FERRY_DIALOGS);
    trainSteps(250);
    const decoded = await decodeDialogs(FERRY_DIALOGS);
    FERRY_DIALOGS.forEach((turns, dialog) =>
      getRounds({ turns }).forEach(({ state }, round) => {
        if (state) expect(stateToTree(decoded[dialog][round].state)).toEqual(stateToTree(state));
      }),
    );

    const { state, evidence, confidence } = decoded[0][1];
    expect(evidence.map(({ slot }) => slot)).toEqual(state.map(({ slot }) => slot));
    expect(confidence).toBeGreaterThan(10 * untrained.confidence);
    expect(confidence).toBeLessThan(
      Math.min(...evidence.map((slotEvidence) => slotEvidence.confidence)),
    );

    const after = session.read('weights');
    const isUnchanged = (name) => after[name].data.every((x, i) => x === before[name].data[i]);
    const frozen = Object.keys(after).filter((name) =>
      /^(slots|values|untuned\.|encoder\.tokens)/.test(name),
    );
    expect(frozen.filter((name) => !isUnchanged(name))).toEqual([]);
    expect(
      ['encoder.1.self.query.weight', 'bias.levels', 'bias.heads'].filter(isUnchanged),
    ).toEqual([]);
  });

  it('decodes every round of a long dialog independently of later turns and other dialogs', async () => {
    const { decodeDialogs } = await openModel(pack, model);
    const longTurns = [...Array(40).keys()].flatMap((i) => [
      createSystemTurn(i === 20 ? 'ferry '.repeat(200) : 'Which day suits you?'),
      createUserTurn(['Monday', '', 'Seal Bay'][i % 3]),
    ]);
    const [allRounds, , noRounds] = await decodeDialogs([
      longTurns,
      FERRY_DIALOGS[1],
      [createSystemTurn('Hello')],
    ]);
    const [prefixRounds] = await decodeDialogs([longTurns.slice(0, 50)]);
    expect([allRounds.length, noRounds.length]).toEqual([40, 0]);
    prefixRounds.forEach(({ state, confidence }, round) => {
      expect(state).toEqual(allRounds[round].state);
      expect(Math.log(confidence)).toBeCloseTo(Math.log(allRounds[round].confidence), 2);
    });
  });
});

it('includes dev and test candidates only with candidates=all, and then reports a caveat', async () => {
  const heldOut = {
    dev: labelTestDialogs(
      createDialogs([[createUserTurn('Puffin Isle', { ferry: { port: 'Puffin Isle' } })]]),
    ),
  };
  const fitAndInspect = async (pack) => {
    const packing = await fitPacking(pack, heldOut);
    const { caveats } = svt.network(ontology, packing, svt.modelSchema.parse({}));
    return [packing.candidates.flat().includes('Puffin Isle'), caveats];
  };
  expect(await fitAndInspect({})).toEqual([false, []]);
  expect(await fitAndInspect({ candidates: 'all' })).toEqual([true, ['all-splits candidates']]);
});

it('reports the number of candidates with identical tokens', async () => {
  const packing = await fitPacking({});
  expect(svt.getNotes(packing, {}, ontology)).toEqual([]);
  expect(svt.getNotes({ ...packing, candidates: [['', '東', '西', '南']] }, {}, ontology)).toEqual([
    expect.stringMatching(/^2 candidate values/),
  ]);
});

it('rejects a head count that does not divide the backbone’s width', async () => {
  const packing = await fitPacking({});
  expect(() => svt.network(ontology, packing, svt.modelSchema.parse({ heads: 3 }))).toThrow(
    'model.heads is 3',
  );
});
