/** An exact amount, in billionths as Kubernetes rounds it, with the notation that it was written in. */
export interface Quantity {
  readonly nanos: bigint;
  readonly notation: 'binary' | 'decimal' | 'exponent';
}

const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const NANOS_PER_UNIT = 1_000_000_000n;
const QUANTITY = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|[eE]([+-]?\d{1,3})|([numkMGTPE]?))$/;

/** Reads `500m`, `1.5Gi`, `1e3` or a number. Undefined when the value is no quantity. */
export function parseQuantity(value: unknown): Quantity | undefined {
  const match = typeof value === 'string' || typeof value === 'number' ? QUANTITY.exec(String(value).trim()) : null;
  if (!match) return undefined;
  const [, sign, whole, fraction = '', binary, exponent, decimal = ''] = match;
  const powerOfTen = (exponent ? Number(exponent) + 9 : DECIMAL_SUFFIXES.indexOf(decimal) * 3) - fraction.length;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary ?? ''));
  const scale = 10n ** BigInt(Math.abs(powerOfTen));
  const magnitude = powerOfTen >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return {
    nanos: sign === '-' ? -magnitude : magnitude,
    notation: binary ? 'binary' : exponent ? 'exponent' : 'decimal',
  };
}

/** The spelling that the API server stores: `1000m` is `1`, `1024Mi` is `1Gi`, `0.5` is `500m`. */
export function formatQuantity({ nanos, notation }: Quantity): string {
  if (nanos === 0n) return '0';
  const units = nanos / NANOS_PER_UNIT;
  if (notation === 'binary' && nanos % NANOS_PER_UNIT === 0n && (units >= 1024n || units <= -1024n)) {
    const [digits, steps] = divideOut(units, 1024n, BINARY_SUFFIXES.length - 1);
    return `${digits}${BINARY_SUFFIXES[steps]}`;
  }
  const [digits, steps] = divideOut(nanos, 1000n, notation === 'exponent' ? Infinity : DECIMAL_SUFFIXES.length - 1);
  if (notation !== 'exponent') return `${digits}${DECIMAL_SUFFIXES[steps]}`;
  return steps === 3 ? `${digits}` : `${digits}e${steps * 3 - 9}`;
}

function divideOut(amount: bigint, base: bigint, mostSteps: number): [digits: bigint, steps: number] {
  let steps = 0;
  for (; steps < mostSteps && amount % base === 0n; steps++) amount /= base;
  return [amount, steps];
}
