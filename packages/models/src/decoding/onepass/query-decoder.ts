/** Converts the scores of one (round, slot) query to a probability for each resulting value. */
import {
  findFormattedSpans,
  getRecognizedFormat,
  hasFormat,
  isBooleanOrDontcare,
} from '@slotflow/label';
import {
  createGrounders,
  type DialogWindow,
  FIRST_LISTED,
  getFirstSpanColumn,
  getMaxSpanLength,
  type Grounding,
  KEEP,
  NONE,
  optionsOf,
  spanReaders,
  type TokenSpan,
  type WindowRound,
} from '@slotflow/pack';

import type { NetworkConfig } from '../../onepass/settings.js';
import { addProbability, type Belief, MIN_PROBABILITY, type SlotUpdate } from './beliefs.js';
import { createNoveltyWeigher } from './novelty.js';

const ALPHANUMERIC = /[\p{L}\p{N}]/u;
/**
 * The minimum probability of a change in a segment. Less probable changes would accumulate over the
 * sentences of a long utterance, so they only lower confidence.
 */
const MIN_SEGMENT_CHANGE = 0.7;
const MIN_LOG_PROBABILITY = Math.log(MIN_PROBABILITY);

export interface Query {
  readonly window: DialogWindow;
  readonly round: WindowRound;
  readonly slot: number;
  /** Log-probabilities of keep, none, the slot's options and each span start. */
  readonly choices: Float32Array;
  /** For each token of the window, the logit of ending a span there. */
  readonly ends: Float32Array;
}

/** Renormalizes the log-probabilities `choices` with `columns` excluded. */
function excludeChoices(choices: Float32Array, columns: readonly number[]): Float32Array {
  const remaining = choices.slice();
  for (const column of columns) remaining[column] = -Infinity;
  const max = remaining.reduce((a, b) => Math.max(a, b));
  const logSum = max + Math.log(remaining.reduce((sum, score) => sum + Math.exp(score - max), 0));
  return remaining.map((score) => score - logSum);
}

export function createQueryDecoder({
  ontology,
  packing,
}: NetworkConfig): (query: Query) => SlotUpdate {
  const readers = spanReaders(ontology, packing);
  const grounders = createGrounders(ontology, packing);
  const options = optionsOf(packing);
  const spanBase = getFirstSpanColumn(packing);
  const weighNewValues = packing.novelty && createNoveltyWeigher(ontology, packing.novelty);
  // A verbatim slot rejects a span of emoji or punctuation alone, unless train has such a value.
  const allowsSymbols = ontology.slots.map(
    ({ verbatim, values }) => !verbatim || values.some(([value]) => !ALPHANUMERIC.test(value)),
  );
  // If a slot also has train values in other formats, its spans are not aligned to the format.
  const exactFormats = ontology.slots.map(({ format, values }) => {
    const recognized = format && getRecognizedFormat(format);
    const isExact = values.every(
      ([v]) => !recognized || isBooleanOrDontcare(v) || hasFormat(v, recognized),
    );
    return isExact ? recognized : undefined;
  });

  /** Aligns the boundaries of `span` with an overlapping value that has the slot's format. */
  function alignSpan({ window, slot }: Query, span: TokenSpan): TokenSpan {
    const format = exactFormats[slot];
    if (!format) return span;
    const { turn, tokens } = window.utterances[span.utterance]!;
    const match = findFormattedSpans(turn.text, [format]).find(
      ({ start, end }) => start < tokens[span.last]!.end && end > tokens[span.first]!.start,
    );
    if (!match) return span;
    const [start, end] = [tokens[span.first]!.start, tokens[span.last]!.end];
    // A weekday is a complete value, so it is not extended to a date such as "next Friday".
    if (
      ontology.slots[slot]!.format === 'weekday' &&
      hasFormat(turn.text.slice(start, end), 'weekday')
    )
      return span;
    const first = tokens.findIndex(({ end }) => end > match.start);
    return { ...span, first, last: tokens.findLastIndex(({ start }) => start < match.end) };
  }

  function addSpanProbability(
    values: Belief,
    query: Query,
    span: TokenSpan,
    probability: number,
  ): void {
    if (probability < MIN_PROBABILITY) return;
    const { utterance, first, last } = alignSpan(query, span);
    const encoded = query.window.utterances[utterance]!;
    const [start, end] = [encoded.tokens[first]!.start, encoded.tokens[last]!.end];
    if (!allowsSymbols[query.slot] && !ALPHANUMERIC.test(encoded.turn.text.slice(start, end)))
      return;
    const copy = { quote: { utterance: query.window.first + utterance, start, end }, probability };
    addProbability(values, readers[query.slot]!(encoded, first, last), probability, copy);
  }

  function addSpanProbabilities(values: Belief, query: Query, choices: Float32Array): void {
    query.window.utterances.forEach((encoded, utterance) => {
      for (let first = 1; first < encoded.tokens.length; first++) {
        const position = encoded.offset + first;
        if (choices[spanBase + position]! < MIN_LOG_PROBABILITY) continue;
        const maxLength = getMaxSpanLength(encoded, first, packing.spanTokens);
        const logits = query.ends.subarray(position, position + maxLength);
        const maxLogit = Math.max(...logits);
        const weights = logits.map((logit) => Math.exp(logit - maxLogit));
        const scale = Math.exp(choices[spanBase + position]!) / weights.reduce((a, b) => a + b);
        weights.forEach((weight, index) =>
          addSpanProbability(
            values,
            query,
            { utterance, first, last: first + index },
            weight * scale,
          ),
        );
      }
    });
  }

  /**
   * Grounds every listed value above `MIN_PROBABILITY` in the text, and excludes the rejected
   * values.
   */
  function groundOptions({ window, round, slot, choices }: Query): {
    choices: Float32Array;
    groundings: Map<number, Grounding>;
  } {
    const utterances = window.utterances.slice(0, round.utterance + 1);
    const groundings = new Map<number, Grounding>();
    for (;;) {
      const rejectedColumns: number[] = [];
      options[slot]!.forEach((option, index) => {
        const column = FIRST_LISTED + index;
        if (typeof option !== 'string' || choices[column]! < MIN_LOG_PROBABILITY) return;
        const groundOption = (): Grounding => grounders[slot]!(option, utterances);
        if (groundings.getOrInsertComputed(index, groundOption) === 'rejected')
          rejectedColumns.push(column);
      });
      if (rejectedColumns.length === 0) return { choices, groundings };
      // Renormalization raises the other probabilities, so the loop checks the choices again.
      choices = excludeChoices(choices, rejectedColumns);
    }
  }

  const getKeepAndNoneProbabilities = (choices: Float32Array): { keep: number; none: number } => ({
    keep: Math.exp(choices[KEEP]!),
    none: Math.exp(choices[NONE]!),
  });

  return (query) => {
    const { slot } = query;
    const { keep, none } = getKeepAndNoneProbabilities(query.choices);
    if (query.window.utterances[query.round.utterance]!.turn.isSegment) {
      const setProbability = Math.max(0, 1 - keep - none);
      if (Math.max(none, setProbability) < MIN_SEGMENT_CHANGE)
        return { slot, keep: 1, none: 0, ignored: setProbability };
    }
    if (keep + none > 1 - MIN_PROBABILITY) return { slot, keep, none };
    const { choices, groundings } = groundOptions(query);
    const values: Belief = new Map();
    const slotCopies = new Map<number, number>();
    options[slot]!.forEach((option, index) => {
      const probability = Math.exp(choices[FIRST_LISTED + index]!);
      if (probability < MIN_PROBABILITY) return;
      const grounding = groundings.get(index);
      if (typeof option === 'number') slotCopies.set(option, probability);
      else if (typeof grounding === 'object')
        addSpanProbability(values, query, grounding, probability);
      else addProbability(values, option, probability);
    });
    addSpanProbabilities(values, query, choices);
    const update = { slot, ...getKeepAndNoneProbabilities(choices), values, slotCopies };
    return weighNewValues?.(update) ?? update;
  };
}
