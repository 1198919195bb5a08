/** The table of value formats, and their recognition in text. */
import { keepLongestSpans } from '../tagger.js';
import { code } from './code.js';
import { date, weekday } from './date.js';
import { email } from './email.js';
import { money } from './money.js';
import { number } from './number.js';
import { phone } from './phone.js';
import { time } from './time.js';
import type { ValueFormat } from './value-format.js';

/**
 * The value formats in priority order: of two overlapping matches of equal length, the earlier
 * format takes precedence.
 */
export const VALUE_FORMATS = {
  email,
  code,
  phone,
  weekday,
  date,
  time,
  money,
  number,
} satisfies Record<string, ValueFormat>;
export type FormatName = keyof typeof VALUE_FORMATS;
export const FORMAT_NAMES = Object.keys(VALUE_FORMATS) as [FormatName, ...FormatName[]];

/** The formats whose values identify a customer. */
const IDENTIFIER_FORMATS: readonly FormatName[] = ['email', 'code', 'phone'];
/**
 * A prefilter: every identifier contains `@` or two digits. Most utterances contain neither, so the
 * full search is skipped.
 */
const POSSIBLE_IDENTIFIER = /@|\p{Nd}\P{Nd}{0,40}\p{Nd}/u;

export interface FormattedSpan {
  readonly format: FormatName;
  /** Offsets in UTF-16 code units; `end` is exclusive. */
  readonly start: number;
  readonly end: number;
}

/** Finds the values of `formats` in `text`, in text order and without overlaps. */
export function findFormattedSpans(text: string, formats: readonly FormatName[]): FormattedSpan[] {
  const spans: FormattedSpan[] = [];
  for (const format of formats) {
    const { pattern, validate }: ValueFormat = VALUE_FORMATS[format];
    for (const { 0: match, index } of text.matchAll(pattern)) {
      if (validate?.(match) ?? true)
        spans.push({ format, start: index, end: index + match.length });
    }
  }
  return spans.length > 1 ? keepLongestSpans(spans) : spans;
}

export function findIdentifiers(text: string): FormattedSpan[] {
  return POSSIBLE_IDENTIFIER.test(text) ? findFormattedSpans(text, IDENTIFIER_FORMATS) : [];
}

/** Whether the entire `value` matches `format`. */
export function hasFormat(value: string, format: FormatName): boolean {
  const [span] = findFormattedSpans(value, [format]);
  return span?.start === 0 && span.end === value.length;
}

/** Returns the format that more than half of a slot's distinct `values` match, or undefined. */
export function inferFormat(values: readonly string[]): FormatName | undefined {
  const counts = FORMAT_NAMES.map(
    (format) => values.filter((value) => hasFormat(value, format)).length,
  );
  const maxCount = Math.max(...counts);
  return maxCount > values.length / 2 ? FORMAT_NAMES[counts.indexOf(maxCount)] : undefined;
}

/** Returns the format that recognizes a slot's values in text. A weekday slot accepts any date. */
export function getRecognizedFormat(format: FormatName): FormatName {
  return format === 'weekday' ? 'date' : format;
}

/**
 * Returns the normalized key of each value of `format` in `text`, or undefined if `format` has no
 * `normalize` method.
 */
export function listNormalizedValues(text: string, format: FormatName): string[] | undefined {
  const { normalize }: ValueFormat = VALUE_FORMATS[format];
  return (
    normalize &&
    findFormattedSpans(text, [format]).map(({ start, end }) => normalize(text.slice(start, end)))
  );
}
