import type { Random } from '@slotflow/core';

/** A class of values that a pattern can recognize, such as email addresses. */
export interface ValueFormat {
  /** Matches candidate values in text. It has the flags `g` and `v`. */
  readonly pattern: RegExp;
  /** Returns false if `text`, a match of `pattern`, is not a valid value of this format. */
  validate?(text: string): boolean;
  /** Returns a comparison key for `text`, equal for two matches that can denote the same value. */
  normalize?(text: string): string;
  /** Generates a random value with a structure similar to that of `example`. */
  generate(example: string, random: Random): string;
}

/** Lookarounds that prevent a match from starting or ending inside a Latin word or a number. */
export const WORD_START = String.raw`(?<![\p{Script=Latin}\p{Nd}])`;
export const WORD_END = String.raw`(?![\p{Script=Latin}\p{Nd}])`;

const LETTERS = [...'abcdefghijklmnopqrstuvwxyz'];

export function generateLetters(count: number, random: Random): string {
  return Array.from({ length: count }, () => random.pick(LETTERS)).join('');
}

export function generateDigits(count: number, random: Random): string {
  return Array.from({ length: count }, () => random.nextInt(10)).join('');
}

/**
 * Replaces each letter of `text` with a random letter and each digit with a random digit,
 * preserving punctuation.
 */
export function scrambleCharacters(text: string, random: Random): string {
  return text
    .replace(/\p{L}/gu, () => generateLetters(1, random))
    .replace(/\p{Nd}/gu, () => generateDigits(1, random));
}

export function countDigits(text: string): number {
  return text.match(/\p{Nd}/gu)?.length ?? 0;
}
