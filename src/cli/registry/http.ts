import { STATUS_CODES } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

/** Why one image could not be looked up. The message never holds a credential, a query or a server's own text. */
export class RegistryError extends Error {
  constructor(
    message: string,
    /** The system's code, where no reply came. */
    public readonly code?: string,
  ) {
    super(message);
  }
}

export interface HttpOptions {
  readonly timeoutMs: number;
  /** Hosts, each with its port, that the user allows without TLS. */
  readonly plainHttpHosts: readonly string[];
}

export interface Request {
  readonly method: 'HEAD' | 'GET' | 'POST';
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: URLSearchParams;
}

export interface Reply {
  /** Where the reply came from, after any redirects. */
  readonly url: URL;
  readonly status: number;
  readonly headers: Headers;
  readonly body: Buffer;
}

const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 60_000;
const MOST_REDIRECTS = 10;
/** The most that registries accept for a manifest. */
const LARGEST_BODY = 4 * 1024 * 1024;
const REDIRECTS = [301, 302, 303, 307, 308];
const BUSY = [408, 429, 500, 502, 503, 504];
const BROKEN_CONNECTION = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET', 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH'];
const BAD_CERTIFICATE = /CERT|UNABLE_TO_VERIFY/;
const TIMED_OUT = 'ETIMEDOUT';
const LOOPBACK = /^(?:localhost|127\.\d+\.\d+\.\d+|\[::1\])$/;

export function describeStatus({ status }: Reply): string {
  return `${status} ${STATUS_CODES[status] ?? ''}`.trim();
}

/** Requests with timeouts, retries and redirects that never take a credential to another origin. */
export class Http {
  /** By host, the time before which nothing more is sent to it. */
  private readonly pausedUntil = new Map<string, number>();

  constructor(
    private readonly options: HttpOptions,
    private readonly notify: (message: string) => void,
  ) {}

  /** HTTPS, unless the user asked otherwise or the registry is on loopback and does not speak it. */
  public async originOf(host: string): Promise<URL> {
    if (!URL.canParse(`https://${host}`)) throw new RegistryError(`${host} is not a valid host and port. Correct it.`);
    const [secure, plain] = [new URL(`https://${host}`), new URL(`http://${host}`)];
    if (this.options.plainHttpHosts.includes(host)) return plain;
    if (!LOOPBACK.test(secure.hostname)) return secure;
    try {
      await this.sendOnce({ method: 'HEAD', url: new URL('/v2/', secure), headers: {} });
      return secure;
    } catch (error) {
      if (BAD_CERTIFICATE.test((error as RegistryError).code ?? '')) throw error;
      return plain;
    }
  }

  /** A URL that a server at `from` has named, if it is safe to go there. */
  public follow(from: URL, location: string, purpose: string): URL {
    if (!URL.canParse(location, from.href)) throw new RegistryError(`${from.host} named ${purpose} that is not a URL.`);
    const to = new URL(location, from);
    to.username = to.password = '';
    const isLocal = LOOPBACK.test(from.hostname) && LOOPBACK.test(to.hostname);
    const allowsPlain = isLocal || to.origin === from.origin || this.options.plainHttpHosts.includes(to.host);
    if (to.protocol === 'https:' || (to.protocol === 'http:' && allowsPlain)) return to;
    const fix = to.protocol === 'http:' ? ` If you trust it, give --plain-http ${to.host}.` : '';
    throw new RegistryError(`${from.host} named ${purpose} at ${to.host} that does not use HTTPS.${fix}`);
  }

  public async send(first: Request): Promise<Reply> {
    let request = first;
    for (let count = 0; count <= MOST_REDIRECTS; count++) {
      const reply = await this.sendPatiently(request);
      const location = reply.headers.get('location');
      if (!REDIRECTS.includes(reply.status) || !location) return reply;
      const url = this.follow(request.url, location, 'a redirect');
      if (url.origin === request.url.origin) {
        request = { ...request, url };
      } else {
        const headers = Object.entries(request.headers).filter(([name]) => name !== 'authorization');
        request = { method: first.method === 'HEAD' ? 'HEAD' : 'GET', url, headers: Object.fromEntries(headers) };
      }
    }
    throw new RegistryError(`${first.url.host} redirected more than ${MOST_REDIRECTS} times.`);
  }

  private async sendPatiently(request: Request): Promise<Reply> {
    const { host } = request.url;
    for (let attempt = 1; ; attempt++) {
      for (let left; (left = (this.pausedUntil.get(host) ?? 0) - Date.now()) > 0;) await sleep(left);
      const backOff = FIRST_PAUSE_MS * 2 ** (attempt - 1);
      let reply: Reply;
      try {
        reply = await this.sendOnce(request);
      } catch (error) {
        if (attempt === ATTEMPTS || !BROKEN_CONNECTION.includes((error as RegistryError).code ?? '')) throw error;
        await sleep(backOff);
        continue;
      }
      if (!BUSY.includes(reply.status)) return reply;

      const pause = retryAfterMs(reply) ?? backOff;
      const answer = `${host} answered ${describeStatus(reply)}`;
      if (pause > LONGEST_PAUSE_MS) {
        throw new RegistryError(`${answer}, and asks for a wait of ${Math.ceil(pause / 1000)} s. Try again then.`);
      }
      if (attempt === ATTEMPTS) throw new RegistryError(`${answer}, ${ATTEMPTS} times. Try again later.`);
      this.notify(`${answer}; waiting ${pause / 1000} s`);
      this.pausedUntil.set(host, Math.max(this.pausedUntil.get(host) ?? 0, Date.now() + pause));
    }
  }

  private async sendOnce({ method, url, headers, body }: Request): Promise<Reply> {
    const signal = AbortSignal.timeout(this.options.timeoutMs);
    try {
      const allHeaders = { 'user-agent': 'cdk8s-operator-kit', ...headers };
      const response = await fetch(url, { method, headers: allHeaders, body, redirect: 'manual', signal });
      return { url, status: response.status, headers: response.headers, body: await readBody(response, url) };
    } catch (error) {
      if (error instanceof RegistryError) throw error;
      const code = signal.aborted ? TIMED_OUT : ((error as { cause?: { code?: string } }).cause?.code ?? '');
      throw new RegistryError(this.explain(code, url), code);
    }
  }

  private explain(code: string, { host }: URL): string {
    if (code === TIMED_OUT) {
      return `${host} did not answer within ${this.options.timeoutMs / 1000} s. Check the network, or raise --timeout.`;
    }
    if (BROKEN_CONNECTION.includes(code)) return `the reply from ${host} was cut short. Try again.`;
    if (BAD_CERTIFICATE.test(code)) {
      return `the certificate of ${host} is not trusted (${code}). Name its CA's file in NODE_EXTRA_CA_CERTS.`;
    }
    if (code.startsWith('ERR_SSL')) return `${host} does not speak HTTPS. If you trust it, give --plain-http ${host}.`;
    return `${host} could not be reached${code && ` (${code})`}. Check the name and the network, or try --from-mirror.`;
  }
}

async function readBody(response: Response, { host }: URL): Promise<Buffer> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of response.body ?? []) {
    size += piece.length;
    if (size > LARGEST_BODY) {
      throw new RegistryError(`${host} sent more than ${LARGEST_BODY / 2 ** 20} MiB in one reply.`);
    }
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}

/** The header holds a number of seconds, or a date. */
function retryAfterMs({ headers }: Reply): number | undefined {
  const value = headers.get('retry-after') ?? '';
  const pause = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(pause) ? undefined : Math.max(pause, 0);
}
