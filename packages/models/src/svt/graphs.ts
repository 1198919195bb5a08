/**
 * SVT-DST's graph, from the context and state attention to the scores. A query's row is `round ×
 * slots + slot`.
 */
import type { Ontology } from '@slotflow/label';
import {
  add,
  ANY,
  attention,
  cast,
  createDropout,
  divide,
  type Dropout,
  floorDivide,
  gather,
  input,
  multiply,
  range,
  relu,
  reshape,
  sigmoid,
  size,
  subtract,
  sum,
  type Tensor,
  transpose,
  vector,
} from '@slotflow/tensor';

import { dense, layerNorm } from '../layers/dense.js';
import { groupRows } from '../layers/groups.js';
import { declareIntegerInput, gatherElements } from '../layers/indices.js';
import { createFullLayout } from '../layers/post-norm.js';
import {
  applyAttention,
  feedForward,
  mapKeyValues,
  projectKeyValues,
} from '../layers/transformer.js';
import { type CandidateLayout, scoreCandidates } from './candidate-scores.js';
import { attendToContext, repeatQueries } from './context-attention.js';
import { encodeContext, encodeStates } from './encoders.js';
import { createVectorTable, type VectorTexts } from './frozen-vectors.js';
import type { SvtPacking, SvtSettings } from './settings.js';

const EPSILON = 1e-5;

export interface SvtNetworkConfig {
  readonly ontology: Ontology;
  readonly packing: SvtPacking;
  readonly settings: SvtSettings;
  readonly texts: VectorTexts;
  readonly layout: CandidateLayout;
}

/** One trace of the network, in two stages. Only the second stage depends on the previous state. */
export class SvtGraphs {
  private readonly width: number;
  private readonly slots: Tensor;
  private readonly values: Tensor;

  constructor(
    private readonly config: SvtNetworkConfig,
    private readonly dropout: Dropout,
  ) {
    this.width = config.packing.bert.sizes.width;
    this.slots = createVectorTable('slots', config.texts, this.width);
    this.values = createVectorTable('values', config.texts, this.width);
  }

  /** Returns each slot's attention output over each round's history: `[queries, width]`. */
  computeContextAttention(): Tensor {
    const { ontology, packing, settings } = this.config;
    return attendToContext(this.slots, encodeContext(packing, this.dropout), {
      heads: settings.heads,
      slotTypes: ontology.slots.map(({ type }) => ontology.types.indexOf(type)),
      typeCount: ontology.types.length,
      decay: settings.bias ? settings.decay : undefined,
      recency: packing.settings.context === 'pce',
    });
  }

  /** Maps the output of `computeContextAttention` to log-probabilities, `[rounds, columns]`. */
  computeScores(context: Tensor): Tensor {
    const query = range(size(context, 0));
    const round = floorDivide(query, this.slots.shape[0]!);
    const slot = subtract(query, multiply(round, this.slots.shape[0]!));
    const fused = this.fuseWithGate(context, this.computeStateAttention(slot), slot);
    return scoreCandidates(
      this.applySlotSelfAttention(fused, round),
      this.values,
      this.config.layout,
    );
  }

  /**
   * Returns the negative log-likelihood of the gold values, summed over slots and averaged over
   * rounds.
   */
  computeLoss(): Tensor {
    const slotCount = this.slots.shape[0]!;
    const query = declareIntegerInput('targetQuery');
    const round = floorDivide(query, slotCount);
    const column = this.getCandidateColumn(
      subtract(query, multiply(round, slotCount)),
      'targetCandidate',
    );
    const gold = gatherElements(this.computeScores(this.computeContextAttention()), round, column);
    return divide(multiply(sum(gold), -slotCount), cast(size(query, 0) as Tensor, 'float32'));
  }

  private getCandidateColumn(slot: Tensor, candidates: string): Tensor {
    return add(
      gather(vector(this.config.layout.firstColumn), slot),
      declareIntegerInput(candidates),
    );
  }

  private computeStateAttention(slot: Tensor): Tensor {
    const { packing, settings, layout } = this.config;
    if (packing.settings.previous === 'value')
      return gather(
        this.values,
        gather(vector(layout.valueRow), this.getCandidateColumn(slot, 'previous')),
      );
    const { rows, groups } = encodeStates(packing, settings);
    const { keys, values } = mapKeyValues(projectKeyValues('state', rows), (x) =>
      groups.splitHeads(x, settings.heads),
    );
    const queries = repeatQueries('state', this.slots, keys);
    const mixed = attention(queries, keys, values, createFullLayout(groups).bias, this.dropout);
    const byRound = gather(transpose(mixed, [0, 2, 1, 3]), declareIntegerInput('roundState'));
    return dense('state.out', reshape(byRound, [ANY, this.width]), this.width);
  }

  /**
   * Gated fusion. A dense layer on two concatenated vectors is computed as the sum of a layer on
   * each.
   */
  private fuseWithGate(context: Tensor, state: Tensor, slot: Tensor): Tensor {
    const { width } = this;
    const projectBranch = (name: string, attended: Tensor): { network: Tensor; mixed: Tensor } => {
      const slotProjection = gather(dense(`${name}.slot`, this.slots, width), slot);
      const hidden = relu(
        add(slotProjection, dense(`${name}.in`, attended, width, { bias: false })),
      );
      const network = dense(`${name}.network`, this.dropout(hidden), width);
      const mixes = { attention: attended, network, both: add(attended, network) };
      return { network, mixed: mixes[this.config.settings.mix] };
    };
    const [contextBranch, stateBranch] = [
      projectBranch('context', context),
      projectBranch('state', state),
    ];
    const gate = sigmoid(
      add(
        dense('gate.context', contextBranch.network, width),
        dense('gate.state', stateBranch.network, width, { bias: false }),
      ),
    );
    return add(stateBranch.mixed, multiply(gate, subtract(contextBranch.mixed, stateBranch.mixed)));
  }

  /** STAR's slot self-attention, in which the residual is the normalised input. */
  private applySlotSelfAttention(fused: Tensor, round: Tensor): Tensor {
    const { dropout, width } = this;
    const { heads, slotLayers } = this.config.settings;
    const groups = groupRows(round);
    let x = fused;
    const applySublayer = (
      name: string,
      transform: (name: string, rows: Tensor) => Tensor,
    ): void => {
      const rows = layerNorm(`${name}.norm`, x, EPSILON);
      x = add(rows, dropout(transform(name, rows)));
    };
    for (let layer = 0; layer < slotLayers; layer++) {
      applySublayer(`slotLayer.${layer}.attention`, (name, rows) =>
        applyAttention(name, { rows, groups }, { rows, groups }, { heads, dropout }),
      );
      applySublayer(`slotLayer.${layer}.feedForward`, (name, rows) =>
        feedForward(name, rows, width),
      );
    }
    const projected = dense('match', dropout(layerNorm('match.before', x, EPSILON)), width);
    return layerNorm('match.after', projected, EPSILON);
  }
}

export interface PredictionPrograms {
  /** Runs once for each window. */
  readonly contextProgram: { readonly context: Tensor };
  /** Runs once for each round, on that round's rows of `context` and on the previous state. */
  readonly scoringProgram: { readonly scores: Tensor };
}

export function tracePredictionPrograms(config: SvtNetworkConfig): PredictionPrograms {
  const graphs = new SvtGraphs(config, createDropout(0));
  const context = input('context', 'float32', [ANY, config.packing.bert.sizes.width]);
  return {
    contextProgram: { context: graphs.computeContextAttention() },
    scoringProgram: { scores: graphs.computeScores(context) },
  };
}
