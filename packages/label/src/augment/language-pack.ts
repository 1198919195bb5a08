/**
 * The templates of generated utterances. A language pack is data, which a recipe can extend or
 * replace.
 */
import { z } from 'zod';

import type { Ontology } from '../ontology.js';
import { getWordKeys } from '../words.js';
import english from './english.json' with { type: 'json' };
import { type Rules, validateRules } from './grammar.js';

const phraseLists = z.record(z.string(), z.array(z.string()));

export const languagePackSchema = z.strictObject({
  language: z
    .string()
    .default('en')
    .describe('Names the language. `en` extends the built-in pack.'),
  commonWords: z
    .array(z.string())
    .default([])
    .describe('Lists function words, by which a built-in pack recognizes its language in train.'),
  abbreviations: phraseLists.default({}).describe('Maps a word to its abbreviations.'),
  cues: phraseLists
    .default({})
    .describe("Maps a behavior to phrases that show it, on which train's labels are checked."),
  rules: phraseLists.default({}).describe('Maps the name of a rule to its templates.'),
});
export type LanguagePack = z.infer<typeof languagePackSchema>;

/**
 * A pack matches a corpus if at least the fraction `minMatches` of the `topWords` most frequent
 * user words are in the pack's `commonWords`.
 */
const DETECTION = { topWords: 30, minMatches: 0.2 };
/**
 * The interval, in templates, at which a rule's templates are held out of training for confidence
 * calibration.
 */
const HOLD_OUT_INTERVAL = 10;

function mergeLists(base: Rules, extension: Rules): Record<string, string[]> {
  const names = new Set([...Object.keys(base), ...Object.keys(extension)]);
  return Object.fromEntries(
    names.values().map((name) => [name, [...(base[name] ?? []), ...(extension[name] ?? [])]]),
  );
}

/**
 * Returns the pack for a corpus whose most frequent user words are `userWords`, or undefined if no
 * pack matches. An English `custom` pack extends the built-in pack; a `custom` pack for another
 * language replaces it.
 */
export function selectLanguagePack(
  userWords: Ontology['words'],
  custom?: LanguagePack | null,
): LanguagePack | undefined {
  let pack: LanguagePack = english;
  if (custom?.language === pack.language) {
    pack = {
      ...pack,
      abbreviations: mergeLists(pack.abbreviations, custom.abbreviations),
      cues: mergeLists(pack.cues, custom.cues),
      rules: mergeLists(pack.rules, custom.rules),
    };
  } else if (custom) pack = custom;
  validateRules(pack.rules);
  if (custom) return pack;
  const topWords = userWords.slice(0, DETECTION.topWords);
  const matchCount = topWords.filter((word) => pack.commonWords.includes(word)).length;
  return matchCount > 0 && matchCount >= DETECTION.minMatches * topWords.length ? pack : undefined;
}

/** Returns the training templates of `rule`, or its held-out templates if `heldOut` is true. */
export function selectTemplates(pack: LanguagePack, rule: string, heldOut: boolean): string[] {
  const templates = pack.rules[rule] ?? [];
  if (templates.length < HOLD_OUT_INTERVAL) return templates;
  return templates.filter(
    (_, index) => (index % HOLD_OUT_INTERVAL === HOLD_OUT_INTERVAL - 1) === heldOut,
  );
}

/** Returns the distinct words that the training templates of `pack` can produce. */
export function listPackWords(pack: LanguagePack): string[] {
  const templates = Object.keys(pack.rules).flatMap((rule) => selectTemplates(pack, rule, false));
  const texts = [...templates, ...Object.values(pack.abbreviations).flat()];
  return [
    ...new Set(texts.flatMap((text) => getWordKeys(text.replace(/\{\w+\}|\$\w+|[()|]/g, ' ')))),
  ];
}
