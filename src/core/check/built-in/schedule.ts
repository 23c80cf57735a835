import { format } from './formats';

/** The minute, hour, day, month and weekday: the lowest value, the highest, and names that count up from the lowest. */
const FIELDS: readonly [least: number, most: number, names?: string][] = [
  [0, 59],
  [0, 23],
  [1, 31],
  [1, 12, 'jan feb mar apr may jun jul aug sep oct nov dec'],
  [0, 6, 'sun mon tue wed thu fri sat'],
];
const SHORTHAND =
  /^@(yearly|annually|monthly|weekly|daily|midnight|hourly|every [+-]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+))$/;

function isRange(text: string, [least, most, names = '']: (typeof FIELDS)[number]): boolean {
  const numberOf = (word: string): number => {
    const position = word === '' ? -1 : names.split(' ').indexOf(word.toLowerCase());
    return position >= 0 ? least + position : /^\+?\d+$/.test(word) ? Number(word) : NaN;
  };
  const [range, step = '1', ...moreSteps] = text.split('/');
  if (moreSteps.length > 0 || !/^\+?0*[1-9]\d*$/.test(step)) return false;
  const [first, last = first, ...moreEnds] = range.split('-');
  if (first === '*' || first === '?') return true;
  return (
    moreEnds.length === 0 && least <= numberOf(first) && numberOf(first) <= numberOf(last) && numberOf(last) <= most
  );
}

export const SCHEDULE = format((schedule: string) => {
  if (schedule.startsWith('@')) return SHORTHAND.test(schedule);
  const words = schedule.trim().split(/\s+/);
  const fits = (word: string, index: number): boolean =>
    word.split(',').every((part) => part === '' || isRange(part, FIELDS[index]));
  return words.length === FIELDS.length && words.every(fits);
}, 'Give the minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-6), as in "30 2 * * 1-5", or a shorthand such as "@daily". A zone goes in timeZone.');

/** Zones that Go knows and JavaScript does not. */
const OTHER_ZONES = ['Factory', 'posixrules'];

/** JavaScript also takes offsets, any case and some old abbreviations, none of which the server does. */
export const TIME_ZONE = format((zone: string) => {
  if (OTHER_ZONES.includes(zone)) return true;
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions().timeZone;
    const isOtherCase = known !== zone && known.toLowerCase() === zone.toLowerCase();
    const isAbbreviation = /^[A-Z]{3}$/.test(zone) && !/CET|EET|EST|GMT|HST|MET|MST|PRC|RO[CK]|UCT|UTC|WET/.test(zone);
    return /^[A-Z]/.test(zone) && !isOtherCase && !isAbbreviation;
  } catch {
    return false;
  }
}, 'Use a name from the tz database, such as "Europe/Paris" or "Etc/UTC".');
