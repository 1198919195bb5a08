/** Generates listed, unseen and misspelt slot values for behavioral cases. */
import { DONTCARE, normalizeValue, type Random } from '@slotflow/core';
import { isBooleanOrDontcare, type OntologySlot } from '@slotflow/label';
import { distance } from 'fastest-levenshtein';

const MAX_LISTED_VALUES = 50;
const MAX_ATTEMPTS = 20;
const GIVEN_NAMES = ['Odile', 'Tancred', 'Ishani', 'Leofric', 'Marisol', 'Kwabena', 'Solveig'];
const NAME_STEMS = ['Brack', 'Thorn', 'Quill', 'Fenn', 'Hask', 'Dray', 'Wend', 'Pell', 'Strom'];
const NAME_SUFFIXES = ['enby', 'ridge', 'worth', 'ington', 'ova', 'ani', 'mere', 'holt'];
const CLOCK_TIME = /^(\d{1,2})(?:([:.])\d\d|(?= ?[ap]m$))( ?[ap]m)?$/i;

export function isBooleanSlot({ values }: OntologySlot): boolean {
  return (
    values.every(([value]) => isBooleanOrDontcare(value)) &&
    values.some(([value]) => value !== DONTCARE)
  );
}

/** Returns the most frequent values of `slot`, excluding special values such as `dontcare`. */
export function listValues(slot: OntologySlot): string[] {
  const isBoolean = isBooleanSlot(slot);
  return slot.values
    .map(([value]) => value)
    .filter((value) =>
      isBoolean ? value !== DONTCARE : !isBooleanOrDontcare(value) && value !== 'none',
    )
    .slice(0, MAX_LISTED_VALUES);
}

/** Returns the surface form of `value` for a user utterance. */
export function verbalizeValue(value: string, slot: OntologySlot): string {
  if (isBooleanSlot(slot)) return /^(?:yes|true)$/i.test(value) ? 'yes' : 'no';
  return slot.open ? value : value.replaceAll('_', ' ');
}

function randomizeDigits(text: string, random: Random): string {
  return text.replace(/(?<=\d)\d/g, () => String(random.nextInt(10)));
}

function generateCandidate(
  slot: OntologySlot,
  phrase: string,
  example: string | undefined,
  random: Random,
): string | undefined {
  const name = random.pick(NAME_STEMS) + random.pick(NAME_SUFFIXES);
  const givenName = random.pick(GIVEN_NAMES);
  if (slot.format === 'email') return `${givenName}.${name}@example.org`.toLowerCase();
  if (slot.format === 'phone') return randomizeDigits(example ?? '07000 000000', random);
  if (slot.format === 'code') return randomizeDigits(example ?? 'KT-40000', random);
  if (example === undefined) {
    if (!slot.sensitive) return undefined;
    if (/\b(?:first|given|last|family) ?name|surname/.test(phrase))
      return /first|given/.test(phrase) ? givenName : name;
    if (/name\b/.test(phrase)) return `${givenName} ${name}`;
    if (/\b(?:address|street)\b/.test(phrase)) return `${2 + random.nextInt(90)} ${name} Road`;
    return /\b(?:id|number|code|reference)\b/.test(phrase)
      ? randomizeDigits('400000', random)
      : undefined;
  }
  if (/^\d+$/.test(example))
    return slot.sensitive
      ? randomizeDigits(example, random)
      : String(Number(example) + 1 + random.nextInt(9)).padStart(example.length, '0');
  const [, hour, separator = ':', suffix = ''] = CLOCK_TIME.exec(example) ?? [];
  if (hour) return `${hour}${separator}${10 + 5 * random.nextInt(10)}${suffix}`;
  // A synthetic name is not a valid date, time or amount, and uses the Latin script.
  const isName =
    /^[\p{Script=Latin}\p{P} ]+$/u.test(example) && !/\b(?:date|day|time)\b/.test(phrase);
  if (!slot.open || !isName) return undefined;
  if (slot.sensitive) return example.includes(' ') ? `${givenName} ${name}` : name;
  return example.includes(' ') ? `${name} ${example.split(' ').at(-1)}` : name;
}

/**
 * Generates a valid value that is absent from train, in the format of one of `examples`. Returns
 * undefined if the slot has a closed set of values, or if their format is unknown.
 */
export function generateUnseenValue(
  slot: OntologySlot,
  phrase: string,
  examples: readonly string[],
  random: Random,
): string | undefined {
  const seenValues = new Set(
    [...examples, ...slot.values.map(([value]) => value)].map(normalizeValue),
  );
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const example = examples.length > 0 ? random.pick(examples) : undefined;
    const value = generateCandidate(slot, phrase, example, random);
    if (value && !seenValues.has(normalizeValue(value))) return value;
  }
  return undefined;
}

/** Transposes two inner letters of a closed slot's `value`, if the result resembles no other value. */
export function misspellValue(
  value: string,
  slot: OntologySlot,
  random: Random,
): string | undefined {
  if (slot.open || !/^[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]{6,}$/u.test(value))
    return undefined;
  const letters = [...value];
  const index = 2 + random.nextInt(letters.length - 4);
  const typo = letters.toSpliced(index, 2, letters[index + 1]!, letters[index]!).join('');
  const isAmbiguous = slot.values.some(
    ([other]) => other !== value && distance(normalizeValue(other), normalizeValue(typo)) <= 2,
  );
  return typo === value || isAmbiguous ? undefined : typo;
}
