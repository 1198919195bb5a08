/** Formats the temporal, decimal and floating-point values of Arrow and Parquet as text. */

export const NANOSECONDS_PER = {
  SECOND: 1_000_000_000n,
  MILLISECOND: 1_000_000n,
  MICROSECOND: 1000n,
  NANOSECOND: 1n,
  DAY: 86_400_000_000_000n,
} as const;

/**
 * Formats as ISO 8601, with the offset of `timeZone` if set. Otherwise a time of midnight is
 * omitted.
 */
export function formatTimestamp(epochNanoseconds: bigint, timeZone?: string | null): string {
  const dateTime = new Temporal.Instant(epochNanoseconds).toZonedDateTimeISO(timeZone || 'UTC');
  return timeZone
    ? dateTime.toString({ timeZoneName: 'never' })
    : dateTime
        .toPlainDateTime()
        .toString()
        .replace(/T00:00:00$/, '');
}

export function formatTime(nanosecondsSinceMidnight: bigint): string {
  return new Temporal.Instant(nanosecondsSinceMidnight)
    .toZonedDateTimeISO('UTC')
    .toPlainTime()
    .toString();
}

/** Formats as an ISO 8601 duration, such as `P2DT1H30M`. A day is 24 hours. */
export function formatDuration(nanoseconds: bigint, months = 0): string {
  const duration = Temporal.Duration.from({
    seconds: Number(nanoseconds / NANOSECONDS_PER.SECOND),
    nanoseconds: Number(nanoseconds % NANOSECONDS_PER.SECOND),
  }).round({ largestUnit: 'days' });
  return duration.with({ years: Math.trunc(months / 12), months: months % 12 }).toString();
}

/** Formats `unscaled / 10 ** scale` exactly, with `scale` fraction digits. */
export function formatDecimal(unscaled: bigint, scale: number): string {
  if (scale <= 0) return String(unscaled * 10n ** BigInt(-scale));
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** Decodes a big-endian two's complement integer of any width. */
export function decodeSignedInteger(bytes: Uint8Array): bigint {
  return BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toHex()}`));
}

/** Returns the shortest decimal that rounds to `value` in `bitWidth` bits, or null for NaN. */
export function shortenFloat(value: number, bitWidth: 16 | 32 | 64): number | null {
  if (Number.isNaN(value)) return null;
  if (bitWidth === 64 || Number.isInteger(value)) return value;
  const round = bitWidth === 16 ? Math.f16round : Math.fround;
  for (let precision = 1; precision <= 9; precision++) {
    const candidate = Number(value.toPrecision(precision));
    if (round(candidate) === value) return candidate;
  }
  return value;
}
