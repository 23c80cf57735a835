import { NameFormat } from '../../kube/names';

const DATE = /^(\d{4})-(\d\d)-(\d\d)$/;
const TIME = /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[+-]\d\d:\d\d)$/;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const DURATION_UNIT = /\d\.?\s*(n|u|µ|μ|m|s|h|d|w)/i;
const MAC = /^([\da-f]{2}([:-][\da-f]{2}){5,}|[\da-f]{4}(\.[\da-f]{4}){2,})$/i;

/**
 * The string formats that the server checks and that CRDs use. Where the server's rule has odd corners,
 * the one here is looser. A name is spelt without dashes, as the server compares it.
 */
const FORMATS = new Map<string, NameFormat>([
  ['byte', format('Write it in base64.', (text) => text.length % 4 === 0 && BASE64.test(text))],
  ['date', format('Write a date such as 2030-01-31.', isDate)],
  ['datetime', format('Write a time such as 2030-01-31T12:00:00Z.', isDateTime)],
  [
    'duration',
    format('Write a duration such as 90s or 1h30m.', (text) => /^[+-]?0$/.test(text) || DURATION_UNIT.test(text)),
  ],
  ['ipv4', format('Write an address such as 192.0.2.1.', (text) => isIp(text) && text.includes('.'))],
  ['ipv6', format('Write an address such as 2001:db8::1.', (text) => isIp(text) && text.includes(':'))],
  ['cidr', format('Write a range such as 192.0.2.0/24.', isCidr)],
  ['mac', format('Write an address such as 00:00:5e:00:53:01.', (text) => MAC.test(text))],
  ['hostname', format('Write a host name, with no scheme or port.', (text) => /^[^\s/:_@]{1,255}$/.test(text))],
  ['email', format('Write an address such as name@example.com.', (text) => /.@./s.test(text))],
  ['uri', format('Write an absolute URI or path.', (text) => /^([a-z][a-z\d+.-]*:|\/|\*$)/i.test(text))],
  ['uuid', uuid('[\\da-f]')],
  ['uuid3', uuid('3')],
  ['uuid4', uuid('4')],
  ['uuid5', uuid('5')],
]);

export function stringFormat(name: unknown): NameFormat | undefined {
  return typeof name === 'string' ? FORMATS.get(name.replace('date-time', 'datetime')) : undefined;
}

function format(fix: string, accepts: (text: string) => boolean): NameFormat {
  return { fix, accepts: (value) => typeof value === 'string' && accepts(value) };
}

function uuid(version: string): NameFormat {
  const pattern = new RegExp(`^[\\da-f]{8}-?[\\da-f]{4}-?${version}[\\da-f]{3}-?[\\da-f]{4}-?[\\da-f]{12}$`, 'i');
  return format('Write a UUID of the version that the format names.', (text) => pattern.test(text));
}

function isDate(text: string): boolean {
  const [, year, month, day] = (DATE.exec(text) ?? []).map(Number);
  // Leap years repeat every 400 years, and Date.UTC takes years below 100 for the 1900s.
  return year !== undefined && new Date(Date.UTC(2000 + (year % 400), month - 1, day)).getUTCMonth() === month - 1;
}

function isDateTime(text: string): boolean {
  const [date, time = ''] = text.toLowerCase().split('t');
  return isDate(date) && TIME.test(time);
}

/** The server takes leading zeros, which Node does not. */
function isIp(text: string): boolean {
  const { isIP } = require('node:net') as typeof import('node:net');
  return isIP(text.replace(/\b0+(?=[\da-f])/gi, '')) !== 0;
}

function isCidr(text: string): boolean {
  const [, address, bits] = /^(.+)\/(\d+)$/.exec(text) ?? [];
  return address !== undefined && isIp(address) && Number(bits) <= (address.includes(':') ? 128 : 32);
}
