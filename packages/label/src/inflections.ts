/** The inflected forms of a slot's values that the train split attests. */
import { normalizeValue } from '@slotflow/core';

import { isBooleanOrDontcare, type Ontology, type OntologySlot } from './ontology.js';

const MIN_STEM_LENGTH = 4;
const MAX_ENDING_LENGTH = 2;
/** The minimum number of distinct train values that must attest a suffix rule. */
const MIN_RULE_VALUES = 3;

/**
 * Returns the prefix that the inflected forms of a normalized `value` share, or undefined for a
 * number, a phrase or a value shorter than `MIN_STEM_LENGTH`.
 */
export function getStem(value: string): string | undefined {
  if (value.length < MIN_STEM_LENGTH || !/^\p{L}[\p{L}\p{M}]*$/u.test(value)) return undefined;
  return value.slice(0, Math.max(MIN_STEM_LENGTH, value.length - MAX_ENDING_LENGTH));
}

/** Returns the suffixes of `value` and `form` after their common prefix. */
function getSuffixes(value: string, form: string): [valueEnding: string, formEnding: string] {
  let length = 0;
  while (length < value.length && value[length] === form[length]) length++;
  return [value.slice(length), form.slice(length)];
}

/**
 * Maps each inflected form of `slot`'s values to the normalized value: the forms in
 * `slot.variants`, and the forms produced by a suffix rule that at least `MIN_RULE_VALUES` values
 * of any slot attest.
 */
export function listInflections({ slots }: Ontology, slot: OntologySlot): Map<string, string> {
  const forms = new Map(slot.variants);
  // A slot without variants contains names, to which other slots' suffix rules do not apply.
  if (forms.size === 0) return forms;
  const rules = Map.groupBy(
    slots.flatMap(({ variants = [] }) => variants),
    ([form, value]) => getSuffixes(value, form).join(' '),
  );
  const values = new Set(slot.values.map(([value]) => normalizeValue(value)));
  for (const [endings, examples] of rules) {
    if (new Set(examples.map(([, value]) => value)).size < MIN_RULE_VALUES) continue;
    const [valueEnding, formEnding] = endings.split(' ') as [string, string];
    for (const value of values) {
      if (isBooleanOrDontcare(value) || !getStem(value) || !value.endsWith(valueEnding)) continue;
      const form = value.slice(0, value.length - valueEnding.length) + formEnding;
      if (!values.has(form)) forms.getOrInsert(form, value);
    }
  }
  return forms;
}
