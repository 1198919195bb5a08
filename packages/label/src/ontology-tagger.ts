import { normalizeValue } from '@slotflow/core';

import { Counter } from './counter.js';
import { listInflections } from './inflections.js';
import { isBooleanOrDontcare, type Ontology } from './ontology.js';
import { PhraseFinder } from './phrase-finder.js';
import {
  findFormattedSpans,
  FORMAT_NAMES,
  type FormatName,
  getRecognizedFormat,
} from './schema/formats.js';
import { keepLongestSpans, type Mention, type Tagger } from './tagger.js';
import { BOOL_TYPE } from './value-types.js';
import { splitWords, type Word } from './words.js';

type TypedValue = Pick<Mention, 'type' | 'value'>;

/** Returns each (phrase, type) pair of the ontology, most frequent in train first. */
function rankPhrases({ slots }: Ontology): TypedValue[] {
  const phraseCounts = new Counter();
  for (const { slot, type, values } of slots) {
    // Boolean values do not occur in the text, so the slot name is the keyword.
    const keywords = type === BOOL_TYPE ? [slot.replaceAll('_', ' ')] : [];
    if (keywords[0] === 'internet') keywords.push('wifi');
    for (const [value, dialogs] of values) {
      for (const phrase of isBooleanOrDontcare(value) ? keywords : [value]) {
        phraseCounts.add(JSON.stringify({ value: normalizeValue(phrase), type }), dialogs);
      }
    }
  }
  return phraseCounts
    .getRankedEntries()
    .map(([typedValue]) => JSON.parse(typedValue) as TypedValue);
}

/** Maps each format to the value type of the first ontology slot with that format. */
function getFormatTypes({ slots }: Ontology): Map<FormatName, string> {
  return new Map(
    FORMAT_NAMES.flatMap((name) => {
      const slot = slots.find(({ format }) => format && getRecognizedFormat(format) === name);
      return slot ? [[name, slot.type] as const] : [];
    }),
  );
}

/**
 * Finds the ontology's values and the inflections that train attests, by longest match on whole
 * words, and any value with the format of a slot.
 */
export function createOntologyMatcher(
  ontology: Ontology,
): (text: string, words?: readonly Word[]) => Mention[] {
  const finder = new PhraseFinder<TypedValue>([
    ...rankPhrases(ontology).map((typedValue) => [typedValue.value, typedValue] as const),
    ...ontology.slots.flatMap((slot) =>
      [...listInflections(ontology, slot)].map(
        ([form, value]) => [form, { value, type: slot.type }] as const,
      ),
    ),
  ]);
  const formatTypes = getFormatTypes(ontology);
  const formats = [...formatTypes.keys()];
  return (text, words = splitWords(text)) => {
    const known = finder.findLongest(words).map(({ first, last, item }) => ({
      start: words[first]!.start,
      end: words[last]!.end,
      value: item.value,
      type: item.type,
    }));
    const formatted = findFormattedSpans(text, formats).map(({ format, start, end }) => ({
      start,
      end,
      value: normalizeValue(text.slice(start, end)),
      type: formatTypes.get(format)!,
    }));
    return formatted.length === 0 ? known : keepLongestSpans([...known, ...formatted]);
  };
}

export function createOntologyTagger(ontology: Ontology): Tagger {
  const match = createOntologyMatcher(ontology);
  return { tag: async (texts) => texts.map((text) => match(text)) };
}
