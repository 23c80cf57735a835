import { stringFormat } from '../../schema/formats';
import { fail, Tagged, toInt } from '../values';
import { forEach, Functions } from './standard';

type Time = Tagged<bigint>;

const MILLISECOND = 1_000_000n;
const SECOND = 1000n * MILLISECOND;
const HOUR = 3600n * SECOND;
const GO_UNITS: Readonly<Record<string, bigint>> = {
  ...{ ns: 1n, us: 1000n, µs: 1000n, μs: 1000n },
  ...{ ms: MILLISECOND, s: SECOND, m: 60n * SECOND, h: HOUR },
};
const GO_TERM = /(?=\.?\d)(\d*)(?:\.(\d*))?(ns|[uµμm]s|s|m|h)/g;
/** The format `duration` also takes these, after a whole number. */
const SCHEMA_UNITS: readonly [RegExp, bigint][] = [
  [/^(ns$|nano)/, 1n],
  [/^([uµ]s$|micro)/, 1000n],
  [/^(ms$|milli)/, MILLISECOND],
  [/^(s$|sec)/, SECOND],
  [/^(m$|min)/, 60n * SECOND],
  [/^(hr?$|hour)/, HOUR],
  [/^(d$|day)/, 24n * HOUR],
  [/^(wk?$|week)/, 168n * HOUR],
];

const CALENDAR = Object.entries<(date: Date) => number>({
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getDayOfYear: (date) => Math.round((date.getTime() - new Date(date).setUTCMonth(0, 1)) / 86_400_000),
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
});

export const TIME: Functions = {
  'duration(string): duration': (text) => parseGoDuration(text) ?? fail('a string is not a duration'),
  'duration(int): duration': duration,
  'timestamp(string): timestamp': (text) => parseTimestamp(text) ?? fail('a string is not a timestamp'),
  'timestamp(int): timestamp': (seconds: bigint) => timestamp(seconds * SECOND),
  'int(duration): int': ({ content }: Time) => content,
  'int(timestamp): int': ({ content }: Time) => content / SECOND,
  'string(duration): string': ({ content }: Time) => `${Number(content) / 1e9}s`,
  'string(timestamp): string': (time) =>
    dateOf(time)
      .toISOString()
      .replace(/\.?0*Z$/, 'Z'),
  '+(duration, duration): duration': (left: Time, right: Time) => duration(left.content + right.content),
  '+(timestamp, duration): timestamp': (left: Time, right: Time) => timestamp(left.content + right.content),
  '+(duration, timestamp): timestamp': (left: Time, right: Time) => timestamp(left.content + right.content),
  '-(duration, duration): duration': (left: Time, right: Time) => duration(left.content - right.content),
  '-(timestamp, timestamp): duration': (left: Time, right: Time) => duration(left.content - right.content),
  '-(timestamp, duration): timestamp': (left: Time, right: Time) => timestamp(left.content - right.content),
  'duration getHours(): int': ({ content }: Time) => content / HOUR,
  'duration getMinutes(): int': ({ content }: Time) => content / GO_UNITS.m,
  'duration getSeconds(): int': ({ content }: Time) => content / SECOND,
  ...forEach(CALENDAR, calendarField),
};

export const MILLISECONDS: Functions = {
  'duration getMilliseconds(): int': ({ content }: Time) => content / MILLISECOND,
  ...calendarField(['getMilliseconds', (date) => date.getUTCMilliseconds()]),
};

export function parseGoDuration(text: string): Time | undefined {
  const terms = text.replace(/^[+-]/, '');
  if (terms !== '0' && (terms === '' || terms.replace(GO_TERM, '') !== '')) return undefined;
  let nanos = 0n;
  for (const [, whole, fraction = '', unit] of terms.matchAll(GO_TERM)) {
    nanos += (BigInt(whole + fraction) * GO_UNITS[unit]) / 10n ** BigInt(fraction.length);
  }
  return new Tagged('duration', text.startsWith('-') ? -nanos : nanos);
}

/** Reads what the format `duration` takes beyond Go's own spelling, such as `2 days`. */
export function parseWordyDuration(text: string): Time {
  let nanos = 0n;
  for (const [, count, unit] of text.matchAll(/(\d+)\s*([A-Za-zµ]+)/g)) {
    nanos += BigInt(count) * (SCHEMA_UNITS.find(([pattern]) => pattern.test(unit.toLowerCase()))?.[1] ?? 0n);
  }
  return new Tagged('duration', nanos);
}

export function parseTimestamp(text: string): Time | undefined {
  const [, time, fraction = '', zone] = /^(.{10}T[\d:]{8})(?:\.(\d+))?(Z|[+-]\d\d:\d\d)$/.exec(text) ?? [];
  const milliseconds = Date.parse(time + zone);
  if (Number.isNaN(milliseconds) || !stringFormat('date-time')!.accepts(text)) return undefined;
  return timestamp(BigInt(milliseconds) * MILLISECOND + BigInt(fraction.padEnd(9, '0').slice(0, 9)));
}

function duration(nanos: bigint): Time {
  return new Tagged('duration', toInt(nanos));
}

function timestamp(nanos: bigint): Time {
  return new Tagged('timestamp', nanos);
}

function calendarField([name, read]: [string, (date: Date) => number]): Functions {
  const run = (time: Time, zone?: string): bigint => BigInt(read(dateOf(time, zone)));
  return { [`timestamp ${name}(): int`]: run, [`timestamp ${name}(string): int`]: run };
}

/** A date whose fields in UTC are those of `time` in the zone. */
function dateOf({ content }: Time, timeZone?: string): Date {
  const date = new Date(Number(content / MILLISECOND));
  if (Number.isNaN(date.getTime())) fail('a timestamp overflows');
  if (timeZone === undefined) return date;
  let offset = timeZone;
  try {
    if (!timeZone.includes(':')) offset = date.toLocaleString('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    fail(`the time zone ${timeZone} is not known here`, 'unknown');
  }
  const [, sign, hours = 0, minutes = 0] = /(?:^|GMT)([+-]?)(\d+):(\d+)/.exec(offset) ?? [];
  return new Date(date.getTime() + (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000);
}
