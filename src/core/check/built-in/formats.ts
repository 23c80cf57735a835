import { DNS_LABEL, DNS_SUBDOMAIN, NameFormat } from '../../kube/names';
import { parseQuantity } from '../../kube/quantity';
import { remembering } from '../../util/collections';
import { Json } from '../../util/json';

export function format(accepts: (value: Json) => boolean, fix: string): NameFormat {
  return { accepts, fix };
}

export function matching(pattern: RegExp, fix: string): NameFormat {
  return format((value) => pattern.test(value), fix);
}

export function oneOf(...values: readonly string[]): NameFormat {
  const shown = values.filter(Boolean);
  return format((value) => values.includes(value), `Use ${shown.length > 1 ? 'one of ' : ''}${shown.join(', ')}.`);
}

export function between(least: number, most: number): NameFormat {
  return format((value) => value >= least && value <= most, `Use a number from ${least} to ${most}.`);
}

export function atLeast(least: number): NameFormat {
  return format((value) => value >= least, `Use ${least} or more.`);
}

export function noLongerThan(most: number, base?: NameFormat): NameFormat {
  const fix = base ? base.fix.replace(/at most \d+/, `at most ${most}`) : `Use at most ${most} characters.`;
  return format((value) => value.length <= most && (base?.accepts(value) ?? true), fix);
}

export function orEmpty(base: NameFormat): NameFormat {
  return format((value) => value === '' || base.accepts(value), base.fix);
}

/** An amount in billionths. The server also reads a suffix or a sign alone, as zero. */
export const nanosOf = remembering((value): bigint | undefined => {
  const isBare = typeof value === 'string' && /^(?=.)[+-]?\.?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/.test(value.trim());
  return isBare ? 0n : parseQuantity(value)?.nanos;
});

export const NANOS_PER_UNIT = 1_000_000_000n;

const isInt32 = (value: Json): boolean => Number.isInteger(value) && value >= -(2 ** 31) && value < 2 ** 31;
const TIME =
  /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]?\d|2[0-3]):[0-5]\d:[0-5]\d([.,]\d+)?(Z|[+-]\d\d:\d\d)$/;

function isBase64(value: Json): boolean {
  const text = typeof value === 'string' && value.replace(/[\r\n]/g, '');
  return text !== false && text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text);
}

/** What the server can decode into each scalar type of the table. */
export const SCALARS: Readonly<Record<string, NameFormat>> = {
  any: format(() => true, ''),
  boolean: format((value) => typeof value === 'boolean', 'Use true or false, with no quotes.'),
  bytes: format(isBase64, 'Give text in base64, with its padding.'),
  int32: format(isInt32, 'Use a whole number that fits in 32 bits, with no quotes.'),
  int64: format(
    (value) => Number.isInteger(value) && Math.abs(value) <= 2 ** 63,
    'Use a whole number, with no quotes.',
  ),
  intOrString: format((value) => typeof value === 'string' || isInt32(value), 'Use a whole number or text.'),
  microTime: format(
    (value) => typeof value === 'string' && TIME.test(value) && /[.,]\d{6}\D/.test(value),
    'Give a time with microseconds, such as "2030-01-31T12:00:00.000000Z".',
  ),
  number: format((value) => typeof value === 'number', 'Use a number, with no quotes.'),
  quantity: format((value) => nanosOf(value) !== undefined, 'Use a quantity such as "500m" or "128Mi".'),
  string: format((value) => typeof value === 'string', 'Give text.'),
  time: format((value) => typeof value === 'string' && TIME.test(value), 'Give a time such as "2030-01-31T12:00:00Z".'),
};

export const NOT_NEGATIVE = atLeast(0);
export const POSITIVE = atLeast(1);
export const FILLED = format((value) => value !== '', 'Give text that is not empty.');
export const AMOUNT = format((value) => nanosOf(value)! >= 0n, 'Use a quantity of 0 or more.');
export const POSITIVE_AMOUNT = format((value) => nanosOf(value)! > 0n, 'Use a quantity above 0.');
export const USER_ID = between(0, 2 ** 31 - 1);

export const PORT = between(1, 65535);
export const PORT_NAME = matching(
  /^(?=.{1,15}$)(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*$/,
  'Use at most 15 lower-case letters, digits and single "-" between them, with at least one letter.',
);
export const PORT_OR_NAME = format(
  (value) => (typeof value === 'number' ? PORT : PORT_NAME).accepts(value),
  "Use a number from 1 to 65535 with no quotes, or a port's name of at most 15 lower-case letters, digits and dashes.",
);

export const COUNT_OR_PERCENT = format(
  (value) => (typeof value === 'number' ? value >= 0 : /^\d+%$/.test(value)),
  'Use a number of 0 or more with no quotes, or a percentage such as "25%".',
);
export const COUNT_OR_SHARE = format(
  (value) => COUNT_OR_PERCENT.accepts(value) && (typeof value === 'number' || parseInt(value) <= 100),
  'Use a number of 0 or more with no quotes, or a percentage of at most "100%".',
);

/** Services, and the ports and versions that must start with a letter. */
export const LETTER_LABEL = format(
  (value) => DNS_LABEL.accepts(value) && /^[a-z]/.test(value),
  'Use at most 63 lower-case letters, digits and "-", starting with a letter and ending with a letter or digit.',
);
export const PATH_SEGMENT = matching(/^(?!\.\.?$)[^/%]*$/, 'Use a name with no "/" or "%", other than "." and "..".');
export const CONFIG_KEY = matching(
  /^(?!\.$|\.\.)[-.\w]{1,253}$/,
  'Use at most 253 letters, digits, "-", "_" and ".", not starting with "..".',
);
/** Drivers may have capitals. */
export const DRIVER_NAME = format(
  (value) => value.length <= 63 && DNS_SUBDOMAIN.accepts(value.toLowerCase()),
  'Use a domain name of at most 63 characters, such as "driver.example.com".',
);
export const PREFIXED_PATH = format((value) => {
  const [, domain, path] = /^([^/]*)\/(.+)$/.exec(value) ?? [];
  return DNS_SUBDOMAIN.accepts(domain) && /^[\w/\-.~%!$&'()*+,;=:]+$/.test(path);
}, 'Use a domain and a path, such as "example.com/controller".');

export const NO_BACKSTEPS = format((value) => !value.split('/').includes('..'), 'Use a path with no ".." in it.');
export const RELATIVE_PATH = format(
  (value) => !value.startsWith('/') && NO_BACKSTEPS.accepts(value),
  'Use a relative path with no ".." in it.',
);
export const ABSOLUTE_PATH = matching(/^\//, 'Use a path that starts with "/".');

/** 4 or 6, or 0 for no address. The server still takes leading zeros in most fields. */
export function ipFamilyOf(text: string): number {
  const { isIP } = require('node:net') as typeof import('node:net');
  const plain = text.replace(/(?<=^|[.:])0+(?=\d+(\.|$))/g, '');
  return text.includes('%') ? 0 : isIP(plain);
}

export const IP = format((value) => ipFamilyOf(value) !== 0, 'Use an IP address, such as "10.9.8.7".');
export const CIDR = format((value) => {
  const [, address = '', bits] = /^(.+)\/(\d+)$/.exec(value) ?? [];
  const family = ipFamilyOf(address);
  return family !== 0 && Number(bits) <= (family === 4 ? 32 : 128);
}, 'Use a range of addresses, such as "10.9.8.0/24".');
