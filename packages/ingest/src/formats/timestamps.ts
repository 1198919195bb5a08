/** Orders the utterances of a dialog by their timestamps. */
import { quoteText } from '@slotflow/core';

import type { Notes } from '../notes.js';
import { RecordError } from '../record-error.js';

const EPOCH = /^\d+(\.\d+)?$/;
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)[T ,]*(.*)$/i;
const YEAR_LAST = /^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)[T ,]*(.*)$/i;
const MONTH_NAME = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d:\d/i;
const TIME =
  /^(?:(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?)?\s*(?:([ap])\.?m\.?)?\s*(?:Z|UTC|GMT)?(?:([+-])(\d\d):?(\d\d)?)?$/i;
const SECONDS_PER_DAY = 86_400;

/**
 * Returns `items` in ascending order of timestamp, or undefined if any timestamp is blank or
 * unparseable. Throws a RecordError if the order depends on whether the day or the month comes
 * first.
 */
export function sortByTimestamp<T>(
  items: readonly T[],
  getTimestamp: (item: T) => string,
  notes: Notes,
): T[] | undefined {
  if (items.length < 2) return [...items];
  const timestamps = items.map(getTimestamp);
  if (timestamps.every((timestamp) => timestamp === '')) return undefined;
  const dayFirstOptions = YEAR_LAST.test(timestamps[0]!) ? [true, false] : [true];
  const [order, otherOrder = order] = dayFirstOptions
    .map((isDayFirst) => timestamps.map((timestamp) => parseSeconds(timestamp, isDayFirst)))
    .filter((seconds) => !seconds.includes(NaN))
    .map((seconds) => sortIndexes(seconds, timestamps.every(isTimeOfDay)));
  if (!order) {
    const invalid = timestamps.find((timestamp) => Number.isNaN(parseSeconds(timestamp, true)));
    notes.incrementCount(
      'Dialogs kept in file order as a timestamp cannot be parsed',
      1,
      quoteText(invalid!),
    );
    return undefined;
  }
  if (order.some((index, i) => index !== otherOrder![i])) {
    throw new RecordError(
      `the order of the utterances depends on whether timestamps such as ${quoteText(timestamps[0]!)} start with the day or the month`,
      'Write timestamps as 2027-01-31T10:00:00, or map the column to ignore in the setting ingest.columns to keep the file order.',
    );
  }
  if (order.some((index, i) => index !== i)) notes.incrementCount('Dialogs reordered by timestamp');
  return order.map((index) => items[index]!);
}

function isTimeOfDay(timestamp: string): boolean {
  return /^\d\d?:/.test(timestamp);
}

function sortIndexes(times: number[], areTimesOfDay: boolean): number[] {
  // Times of day that are over 12 hours apart are on either side of midnight.
  const latest = times.reduce((a, b) => Math.max(a, b));
  const seconds = times.map((time) =>
    areTimesOfDay && latest - time > SECONDS_PER_DAY / 2 ? time + SECONDS_PER_DAY : time,
  );
  const indexes = [...seconds.keys()];
  // In a newest-first file, utterances with equal timestamps are newest first too.
  const isDescending =
    seconds[0]! > seconds.at(-1)! && seconds.every((time, i) => i === 0 || time <= seconds[i - 1]!);
  return isDescending ? indexes.reverse() : indexes.sort((a, b) => seconds[a]! - seconds[b]!);
}

/** Returns a sort key in seconds, or NaN. It does not depend on the machine's time zone. */
function parseSeconds(timestamp: string, isDayFirst: boolean): number {
  if (EPOCH.test(timestamp)) return Number(timestamp);
  if (isTimeOfDay(timestamp)) return parseTimeOfDay(timestamp);
  let [, year, month, day, time] = YEAR_FIRST.exec(timestamp) ?? [];
  if (!year) {
    [, day, month, year, time] = YEAR_LAST.exec(timestamp) ?? [];
    if (!isDayFirst) [day, month] = [month, day];
  }
  if (!year) {
    if (!MONTH_NAME.test(timestamp)) return NaN;
    const hasZone = /(GMT|UTC|[ECMP][SD]T|\s[+-]\d{4})\b/.test(timestamp);
    return Date.parse(hasZone ? timestamp : `${timestamp} UTC`) / 1000;
  }
  if (Number(month) > 12 || Number(day) > 31) return NaN;
  return Date.UTC(Number(year), Number(month) - 1, Number(day)) / 1000 + parseTimeOfDay(time!);
}

function parseTimeOfDay(time: string): number {
  const match = TIME.exec(time);
  if (!match) return NaN;
  const [, hour = 0, minute = 0, second = '0', meridiem, sign, zoneHours = 0, zoneMinutes = 0] =
    match;
  const hours = meridiem ? (Number(hour) % 12) + (/p/i.test(meridiem) ? 12 : 0) : Number(hour);
  const offset = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  return (hours * 60 + Number(minute) - offset) * 60 + Number(second.replace(',', '.'));
}
