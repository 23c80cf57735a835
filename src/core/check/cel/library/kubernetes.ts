import { DNS_1035_LABEL, DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE } from '../../../kube/names';
import { parseQuantity } from '../../../kube/quantity';
import { stringFormat } from '../../schema/formats';
import { compare, fail, NONE, optionalOf, Tagged, Value } from '../values';
import { forEach, Functions } from './standard';

/** The function that makes a value of a type out of a string, and the one that tells whether it can. */
function readers(type: string, tester: string, read: (text: string) => unknown): Functions {
  return {
    [`${type}(string): ${type}`]: (text) => new Tagged(type, read(text) ?? fail(`${type}() cannot read a string`)),
    [`${tester}(string): bool`]: (text) => read(text) !== undefined,
  };
}

function comparisons<Content>(type: string, order: (left: Content, right: Content) => number): Functions {
  return {
    [`${type} compareTo(${type}): int`]: (left, right) => BigInt(order(left.content, right.content)),
    [`${type} isLessThan(${type}): bool`]: (left, right) => order(left.content, right.content) < 0,
    [`${type} isGreaterThan(${type}): bool`]: (left, right) => order(left.content, right.content) > 0,
  };
}

type Url = Record<'scheme' | 'host' | 'path' | 'query', string>;

const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?/i;
const AUTHORITY = /^(?:[\w.:~!$&'()*+,;=%@-]*@)?(?:\[[^\]]*\]|[\w.:~!$&'()*+,;=<>"%\u0080-\uffff-]*)(?::\d*)?$/;

/** As Go reads the target of a request: an absolute URL, or an absolute path. */
function parseUrl(text: string): Url | undefined {
  const [, scheme = '', authority = '', path, query = ''] = URL_PARTS.exec(text)!;
  if (/[\0-\x1f\x7f]/.test(text) || (!scheme && !text.startsWith('/') && text !== '*')) return undefined;
  const isOpaque = scheme !== '' && !text.startsWith('/', scheme.length + 1);
  if (!isOpaque && /%(?![\da-f]{2})/i.test(text.split('?')[0])) return undefined;
  const host = authority.slice(authority.lastIndexOf('@') + 1);
  // To that reader, a fragment right after the host is a part of the host.
  const isBadHost = !AUTHORITY.test(authority) || /:(?!\d*$)[^:\]]*$/.test(host) || /^[^/]*\/\/[^/?]*#/.test(text);
  if (scheme && !isOpaque && isBadHost) return undefined;
  return { scheme: scheme.toLowerCase(), host, path: isOpaque ? '' : path, query };
}

function queryOf({ content }: Tagged<Url>): Value {
  const query = new URLSearchParams(content.query);
  return new Map([...query.keys()].map((key) => [key, query.getAll(key)]));
}

export const URLS: Functions = {
  ...readers('url', 'isURL', parseUrl),
  'url getScheme(): string': ({ content }) => content.scheme,
  'url getHost(): string': ({ content }) => content.host,
  'url getHostname(): string': ({ content }) => content.host.replace(/:\d*$/, '').replace(/^\[(.*)\]$/, '$1'),
  'url getPort(): string': ({ content }) => /:(\d*)$/.exec(content.host)?.[1] ?? '',
  'url getEscapedPath(): string': ({ content }) => content.path.replace(/[^\w.~!$&'()*+,;=:@[\]%/-]+/g, encodeURI),
  'url getQuery(): map<string, list<string>>': queryOf,
};

/** `isPlain`: written so that the server surely holds it as an integer. */
type Amount = { nanos: bigint; isPlain: boolean };

const NANOS = 1_000_000_000n;

function parseAmount(text: string): Amount | undefined {
  const isBareSuffix = text !== '' && /^[+-]?\.?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/.test(text);
  const nanos = isBareSuffix ? 0n : /\s/.test(text) ? undefined : parseQuantity(text)?.nanos;
  return nanos === undefined ? undefined : { nanos, isPlain: /^[+-]?(\d{1,18}|\d{1,5}([kMGT]|[KMG]i))$/.test(text) };
}

function isInteger({ content: { nanos, isPlain } }: Tagged<Amount>): boolean {
  if (isPlain || nanos % NANOS !== 0n) return isPlain;
  return fail('whether this quantity counts as an integer depends on how the server stores it', 'unknown');
}

function add({ content }: Tagged<Amount>, other: Tagged<Amount> | bigint, sign: bigint): Tagged<Amount> {
  const { nanos, isPlain } = typeof other === 'bigint' ? { nanos: other * NANOS, isPlain: true } : other.content;
  return new Tagged('quantity', { nanos: content.nanos + sign * nanos, isPlain: content.isPlain && isPlain });
}

export const QUANTITIES: Functions = {
  ...readers('quantity', 'isQuantity', parseAmount),
  ...comparisons<Amount>('quantity', (left, right) => compare(left.nanos, right.nanos)),
  'quantity isInteger(): bool': isInteger,
  'quantity asInteger(): int': (amount) =>
    isInteger(amount) ? amount.content.nanos / NANOS : fail('a quantity is not an integer'),
  'quantity asApproximateFloat(): double': ({ content }) => Number(content.nanos) / 1e9,
  'sign(quantity): int': ({ content }) => BigInt(compare(content.nanos, 0n)),
  ...forEach(['quantity', 'int'], (type) => ({
    [`quantity add(${type}): quantity`]: (amount, other) => add(amount, other, 1n),
    [`quantity sub(${type}): quantity`]: (amount, other) => add(amount, other, -1n),
  })),
};

/** An address is its 32 or 128 binary digits, so that a range is a prefix of it. */
type Range = { bits: string; length: number };

/** Kubernetes refuses zones, and IPv4 addresses written as IPv6. */
function parseIp(text: string): string | undefined {
  const family = (require('node:net') as typeof import('node:net')).isIP(text);
  if (family === 0 || text.includes('%')) return undefined;
  const binary = (parts: string[], radix: number, width: number): string =>
    parts.map((part) => parseInt(part, radix).toString(2).padStart(width, '0')).join('');
  if (family === 4) return binary(text.split('.'), 10, 8);
  const [head, tail = ''] = canonicalIpv6(text)
    .split('::')
    .map((half) => binary(half.split(':').filter(Boolean), 16, 16));
  const bits = head.padEnd(128 - tail.length, '0') + tail;
  return /^0{80}1{16}/.test(bits) ? undefined : bits;
}

function canonicalIpv6(text: string): string {
  return new URL(`http://[${text}]`).hostname.slice(1, -1);
}

function spellIp(bits: string): string {
  const parts = bits.match(bits.length === 32 ? /.{8}/g : /.{16}/g)!.map((part) => parseInt(part, 2));
  return bits.length === 32 ? parts.join('.') : canonicalIpv6(parts.map((part) => part.toString(16)).join(':'));
}

function parseRange(text: string): Range | undefined {
  const [, address = '', length] = /^(.+)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const bits = parseIp(address);
  return bits !== undefined && Number(length) <= bits.length ? { bits, length: Number(length) } : undefined;
}

function covers({ bits, length }: Range, other: Range): boolean {
  return bits.length === other.bits.length && length <= other.length && other.bits.startsWith(bits.slice(0, length));
}

const ipOf = (text: string): string => parseIp(text) ?? fail('a string is not an IP address');
const alone = (bits: string): Range => ({ bits, length: bits.length });

/** What the binary digits of each class of address look like, in IPv4 and in IPv6. */
const ADDRESS_CLASSES = Object.entries({
  isUnspecified: [/^0+$/, /^0+$/],
  isLoopback: [/^01{7}/, /^0+1$/],
  isLinkLocalMulticast: [/^1110{21}/, /^1{8}.{4}0010/],
  isLinkLocalUnicast: [/^1010100111111110/, /^1{7}010/],
  isGlobalUnicast: [/^(?!0+$|1+$|01{7}|1110|1010100111111110)/, /^(?!0+1?$|1{8}|1{7}010)/],
});

export const NETWORKS: Functions = {
  ...readers('ip', 'isIP', parseIp),
  ...readers('cidr', 'isCIDR', parseRange),
  ...forEach(ADDRESS_CLASSES, ([name, [v4, v6]]) => ({
    [`ip ${name}(): bool`]: ({ content }) => (content.length === 32 ? v4 : v6).test(content),
  })),
  'ip family(): int': ({ content }) => (content.length === 32 ? 4n : 6n),
  'ip.isCanonical(string): bool': (text) => spellIp(ipOf(text)) === text,
  'string(ip): string': ({ content }) => spellIp(content),
  'string(cidr): string': ({ content }) => `${spellIp(content.bits)}/${content.length}`,
  'cidr containsIP(ip): bool': ({ content }, ip) => covers(content, alone(ip.content)),
  'cidr containsIP(string): bool': ({ content }, text) => covers(content, alone(ipOf(text))),
  'cidr containsCIDR(cidr): bool': ({ content }, other) => covers(content, other.content),
  'cidr containsCIDR(string): bool': ({ content }, text) =>
    covers(content, parseRange(text) ?? fail('a string is not a CIDR')),
  'cidr ip(): ip': ({ content }) => new Tagged('ip', content.bits),
  'cidr prefixLength(): int': ({ content }) => BigInt(content.length),
  'cidr masked(): cidr': ({ content: { bits, length } }) =>
    new Tagged('cidr', { bits: bits.slice(0, length).padEnd(bits.length, '0'), length }),
};

const NUMBER = String.raw`(?:0|[1-9]\d*)`;
const PRERELEASE = String.raw`(?:${NUMBER}|\d*[a-z-][\da-z-]*)`;
const VERSION = new RegExp(
  String.raw`^(${NUMBER}\.${NUMBER}\.${NUMBER}(?:-${PRERELEASE}(?:\.${PRERELEASE})*)?)(?:\+[\da-z-]+(?:\.[\da-z-]+)*)?$`,
  'i',
);

/** The version without its build. Normalising drops a `v` and leading zeros, and fills in missing numbers. */
function parseVersion(text: string, normalises = false): string | undefined {
  if (!normalises) return VERSION.exec(text)?.[1];
  const [major, minor = '0', ...rest] = text.replace(/^v/, '').split('.');
  const parts = [major, minor, rest.length > 0 ? rest.join('.') : '0'];
  return parseVersion(parts.map((part) => part.replace(/^0+(?=\d)/, '')).join('.'));
}

function compareVersions(left: string, right: string): number {
  const semver = require('semver') as typeof import('semver');
  return semver.valid(left) && semver.valid(right)
    ? semver.compare(left, right)
    : fail('a version is too large', 'unknown');
}

export const SEMVER: Functions = {
  ...readers('semver', 'isSemver', parseVersion),
  ...comparisons('semver', compareVersions),
  'semver(string, bool): semver': (text, normalises) =>
    new Tagged('semver', parseVersion(text, normalises) ?? fail('semver() cannot read a string')),
  'isSemver(string, bool): bool': (text, normalises) => parseVersion(text, normalises) !== undefined,
  ...forEach([...['major', 'minor', 'patch'].entries()], ([index, name]) => ({
    [`semver ${name}(): int`]: ({ content }) => BigInt(content.split(/[.-]/)[index]),
  })),
};

const NAMES = { dns1123Label: DNS_LABEL, dns1123Subdomain: DNS_SUBDOMAIN, dns1035Label: DNS_1035_LABEL };
const NAMED_FORMATS = new Map<string, (text: string) => boolean>([
  ...Object.entries(NAMES).flatMap(([name, { accepts }]): [string, (text: string) => boolean][] => [
    [name, accepts],
    [`${name}Prefix`, (text) => accepts(text.replace(/.-$/, 'a'))],
  ]),
  ['qualifiedName', LABEL_KEY.accepts],
  ['labelValue', LABEL_VALUE.accepts],
  ['uri', (text) => parseUrl(text) !== undefined],
  ...['uuid', 'byte', 'date', 'datetime'].map((name) => [name, stringFormat(name)!.accepts] as const),
]);

export const FORMATS: Functions = {
  ...forEach([...NAMED_FORMATS.keys()], (name) => ({ [`format.${name}(): format`]: () => new Tagged('format', name) })),
  'format.named(string): optional<format>': (name) =>
    NAMED_FORMATS.has(name) ? optionalOf(new Tagged('format', name)) : NONE,
  'format validate(string): optional<list<string>>': ({ content }, text) =>
    NAMED_FORMATS.get(content)!(text) ? NONE : optionalOf([`It is not a valid ${content}.`]),
};

/** Only admission policies can call these, and we compile those without running them. */
export const AUTHORIZER: Functions = forEach(
  [
    ...'path group resource subresource namespace name fieldSelector labelSelector check'
      .split(' ')
      .map((name) => `authorizer ${name}(string): authorizer`),
    'authorizer serviceAccount(string, string): authorizer',
    ...['allowed(): bool', 'errored(): bool', 'reason(): string', 'error(): string'].map(
      (rest) => `authorizer ${rest}`,
    ),
    'jsonpatch.escapeKey(string): string',
  ],
  (signature) => ({ [signature]: () => fail('it needs a server', 'unknown') }),
);
