import {
  type Dialog,
  hasCommonValue,
  normalizeValue,
  type Prediction,
  type SlotName,
  type SlotValue,
  type Utterance,
} from '@slotflow/core';
import type { Variants } from '@slotflow/ingest/state-files';

export type Side = 'gold' | 'predicted';

/** A protocol's scoring rules. Round alignment and aggregation are shared by all protocols. */
export interface Rules {
  /** Whether `entry` is included in scoring. Default: true. */
  counts?(entry: SlotValue, side: Side): boolean;
  /**
   * Returns the credit in [0, 1] for a slot set in both states. A credit below 1 is a `wrongValue`
   * error.
   */
  credit(gold: SlotValue, predicted: SlotValue): number;
  /** Differently spelled slots with the same key are paired. Default: `getMultiwozKey`. */
  readonly getSlotKey?: (name: SlotName) => string | undefined;
  /**
   * Returns the domains that are scored separately in `round`, or undefined to score the round
   * jointly.
   */
  frames?(round: Utterance): readonly string[] | undefined;
  /** Reasons why the score may differ from the public scorer's for these inputs. */
  readonly caveats?: readonly string[];
}

export interface RuleInputs {
  readonly gold: readonly Dialog[];
  readonly predictions: readonly Prediction[];
  readonly variants: Variants | undefined;
}

export type Protocol = (inputs: RuleInputs) => Rules;

/**
 * Extends `computeCredit` from one predicted value to a list, so that extra alternatives never
 * raise the credit. The result is the minimum over the first value and every other value that is
 * not in the gold.
 */
export function unhedged(
  computeCredit: (gold: SlotValue, predicted: string) => number | boolean,
): Rules['credit'] {
  return (gold, { values }) => {
    let credit = Number(computeCredit(gold, values[0]!));
    for (let i = 1; i < values.length; i++) {
      if (hasCommonValue(gold.values, [values[i]!])) continue;
      credit = Math.min(credit, Number(computeCredit(gold, values[i]!)));
    }
    return credit;
  };
}

/**
 * Creates a credit function that accepts a value if it equals a gold alternative after `normalize`.
 */
export function equalAfter(normalize: (value: string) => string): Rules['credit'] {
  return unhedged(
    ({ values }, predicted) =>
      values.includes(predicted) || values.map(normalize).includes(normalize(predicted)),
  );
}

/**
 * Joins `values` into one `a|b` label, for scorers that match MultiWOZ 2.1's alternatives as a
 * single string.
 */
export function joinAlternatives(values: readonly string[]): string {
  return normalizeValue(values.join('|')).replaceAll('>', '|');
}

/** Maps each alias in `groups` to its canonical name. */
export function createAliasMap(groups: Record<string, readonly string[]>): Map<string, string> {
  return new Map(
    Object.entries(groups).flatMap(([name, spellings]) => spellings.map((alias) => [alias, name])),
  );
}
