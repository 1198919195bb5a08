/** Converts a slot's identifier to the noun phrase that generated utterances use for it. */
import type { Ontology, OntologySlot } from '@slotflow/label';

const GENERIC_NOUN = /^(?:name|id|type|number|code|date|day|time)$/;
const FINAL_PREPOSITION = /\b(?:at|by|from|to|in|on|after|before)$/;

/**
 * Splits `identifier` at separators, at camel case boundaries, and between two concatenated
 * `trainWords`.
 */
function splitIdentifier(identifier: string, trainWords: ReadonlySet<string>): string {
  const splitCompound = (word: string): string => {
    if (trainWords.has(word)) return word;
    for (let index = 4; index < word.length - 1; index++) {
      const [head, tail] = [word.slice(0, index), word.slice(index)];
      const isTailWord = tail.length > 2 ? trainWords.has(tail) : /^(?:at|by)$/.test(tail);
      if (trainWords.has(head) && isTailWord) return `${head} ${tail}`;
    }
    return word;
  };
  const words = identifier
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .match(/[\p{L}\p{M}]+|\p{N}+/gu);
  return words?.map(splitCompound).join(' ') ?? identifier;
}

/**
 * Returns one phrase for each slot of `ontology`, in order. An ambiguous phrase is qualified with
 * its domain.
 */
export function createSlotPhrases({ slots, words }: Ontology, isEnglish: boolean): string[] {
  const trainWords = new Set(words);
  const nouns = slots.map((slot) => {
    const noun = splitIdentifier(slot.slot, trainWords);
    return isEnglish ? inflectNoun(noun, slot) : noun;
  });
  const slotsByNoun = Map.groupBy(nouns, (noun) => noun);
  const hasManyDomains = slots.some(({ domain }) => domain !== slots[0]!.domain);
  return slots.map((slot, index) => {
    const noun = nouns[index]!;
    const isAmbiguous =
      slotsByNoun.get(noun)!.length > 1 || (hasManyDomains && GENERIC_NOUN.test(noun));
    if (!isAmbiguous) return noun;
    const domain = splitIdentifier(slot.domain, trainWords);
    return isEnglish && noun.includes(' of ') ? `${noun} for the ${domain}` : `${domain} ${noun}`;
  });
}

/** The word of `phrase` that a question for its slot is most likely to contain. */
export function getHeadWord(phrase: string): string {
  return phrase.split(' for the ')[0]!.split(' ').at(-1)!;
}

/** Converts `noun` to a phrase that can follow "the": `num people` becomes "number of people". */
function inflectNoun(noun: string, { values }: OntologySlot): string {
  const matchesMajority = (pattern: RegExp): boolean =>
    values.filter(([value]) => pattern.test(value)).length > values.length / 2;
  const phrase = noun.replace(/^(?:is|has|book) /, '').replace(/^(?:num|n)(?: of)? /, 'number of ');
  if (FINAL_PREPOSITION.test(phrase))
    return `"${phrase}" ${matchesMajority(/\d:\d\d|[ap]m$/i) ? 'time' : 'field'}`;
  const isCount = /^(?:people|children|\w+[^su]s)$/.test(phrase) && matchesMajority(/^\d+$/);
  return isCount ? `number of ${phrase}` : phrase;
}
