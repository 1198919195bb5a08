import { normalizeValue, type SlotValue } from '@slotflow/core';
import type { Ontology } from '@slotflow/label';

import type { DecodedRound, Evidence, SourceSpan, UnsureSlot } from '../../tracker.js';
import { calibrateConfidence, type Calibration } from '../calibration.js';

/** Choices below this probability are pruned. */
export const MIN_PROBABILITY = 1e-3;
const UNSET = '';
/** A slot is reported as unsure if its most probable value is below this probability. */
const UNSURE_THRESHOLD = 0.9;
const RUNNER_UP = { maxCount: 3, minProbability: 0.02 };

interface Candidate {
  probability: number;
  /** The spelling from the most probable source, whose probability is `maxSourceProbability`. */
  spelling: string;
  maxSourceProbability: number;
  /** The most probable span that yields this value. */
  copy?: { readonly quote: SourceSpan; readonly probability: number } | undefined;
}

/** Probabilities by normalised value. */
export type Belief = Map<string, Candidate>;

/**
 * One round's probabilities for one slot: keeping its value, clearing it, or setting each new
 * value.
 */
export interface SlotUpdate {
  readonly slot: number;
  readonly keep: number;
  readonly none: number;
  /** Absent if `keep` and `none` have all the probability mass, which is the usual case. */
  readonly values?: Belief;
  /** The total probability of the choices that this update excludes. */
  readonly ignored?: number;
  /** By source slot index, the probability of copying that slot's value from before this round. */
  readonly slotCopies?: Map<number, number>;
}

export function addProbability(
  belief: Belief,
  spelling: string,
  probability: number,
  copy?: Candidate['copy'],
): void {
  if (probability < MIN_PROBABILITY) return;
  const key = normalizeValue(spelling);
  const candidate = belief.getOrInsert(key, { probability: 0, spelling, maxSourceProbability: 0 });
  candidate.probability += probability;
  if (probability > candidate.maxSourceProbability)
    Object.assign(candidate, { spelling, maxSourceProbability: probability });
  if (copy && copy.probability > (candidate.copy?.probability ?? 0)) candidate.copy = copy;
}

/**
 * Returns the top candidate values of `belief`, most probable first. `total` is the sum of its
 * probabilities.
 */
function rankCandidates(belief: Belief, total: number): UnsureSlot['candidates'] {
  return [...belief.values()]
    .map(({ spelling, probability }) => ({
      value: spelling === UNSET ? null : spelling,
      confidence: probability / total,
    }))
    .sort((a, b) => b.confidence - a.confidence)
    .filter(({ confidence }, index) => index === 0 || confidence >= RUNNER_UP.minProbability)
    .slice(0, 1 + RUNNER_UP.maxCount);
}

/**
 * Tracks a distribution over each slot's values across a dialog's rounds. `keep` propagates the
 * entire previous distribution, so weak evidence accumulates over rounds.
 */
export class Beliefs {
  /**
   * Indexed by slot. A slot that is unset with probability 1 has no entry, so memory per
   * conversation does not grow with the schema.
   */
  private readonly beliefs: (Belief | undefined)[] = [];

  /** The probability that no pruned choice is correct. It breaks ties between confidences of 1. */
  private retainedProbability = 1;

  constructor(
    private readonly ontology: Ontology,
    private readonly calibration?: Calibration,
  ) {}

  update(updates: readonly SlotUpdate[]): void {
    const keepProbabilities = updates.map(
      (update) => update.keep + this.copyFromOtherSlots(update),
    );
    for (const [index, { slot, none, values: newValues, ignored = 0 }] of updates.entries()) {
      const keep = keepProbabilities[index]!;
      const previousBelief = this.beliefs[slot];
      if (!newValues) this.retainedProbability *= Math.min(1, keep + none) - ignored;
      if (!previousBelief && !newValues) continue;
      const values: Belief = newValues ?? new Map();
      addProbability(values, UNSET, none);
      if (!previousBelief) addProbability(values, UNSET, keep);
      for (const { spelling, probability, copy } of previousBelief?.values() ?? [])
        addProbability(values, spelling, keep * probability, copy);
      this.beliefs[slot] = values.size === 1 && values.has(UNSET) ? undefined : values;
    }
  }

  /**
   * Adds each source slot's values to `values`, conditioned on the source slot being set. Returns
   * the probability of copying from an unset slot, which leaves the value unchanged.
   */
  private copyFromOtherSlots({ values, slotCopies }: SlotUpdate): number {
    if (!slotCopies) return 0;
    let unsetSourceProbability = 0;
    for (const [source, copyProbability] of slotCopies) {
      const sourceCandidates = [...(this.beliefs[source]?.values() ?? [])].filter(
        (v) => v.spelling !== UNSET,
      );
      const total = sourceCandidates.reduce((sum, { probability }) => sum + probability, 0);
      if (sourceCandidates.length === 0) unsetSourceProbability += copyProbability;
      for (const { spelling, probability, copy } of sourceCandidates)
        addProbability(values!, spelling, (copyProbability * probability) / total, copy);
    }
    return unsetSourceProbability;
  }

  /** Returns the most probable state, with its confidence and evidence. */
  decodeRound(): DecodedRound {
    const [state, evidence]: [SlotValue[], Evidence[]] = [[], []];
    const unsure: UnsureSlot[] = [];
    let jointConfidence = 1;
    this.beliefs.forEach((belief, index) => {
      if (!belief) return;
      let best: Candidate = { probability: 0, spelling: UNSET, maxSourceProbability: 0 };
      let total = 0;
      for (const candidate of belief.values()) {
        total += candidate.probability;
        if (candidate.probability > best.probability) best = candidate;
      }
      const confidence = best.probability / Math.max(total, MIN_PROBABILITY);
      jointConfidence *= confidence;
      const { domain, slot } = this.ontology.slots[index]!;
      if (confidence < UNSURE_THRESHOLD)
        unsure.push({ domain, slot, candidates: rankCandidates(belief, total) });
      if (best.spelling === UNSET) return;
      state.push({ domain, slot, values: [best.spelling] });
      evidence.push({ domain, slot, confidence, source: best.copy?.quote });
    });
    const confidence = this.calibration
      ? calibrateConfidence(jointConfidence * this.retainedProbability, this.calibration)
      : jointConfidence;
    return { state, confidence, evidence, unsure };
  }
}
