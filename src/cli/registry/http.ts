import { STATUS_CODES } from 'node:http';
import { Readable } from 'node:stream';
import { Dispatcher, RetryAgent, RetryHandler } from 'undici';
import { InputError } from '../../core/util/errors';
import { isLoopback, Routes } from './proxy';

/** Why a request failed. The message never holds a credential, a query or a server's own text. */
export class RegistryError extends InputError {
  constructor(
    message: string,
    /** The system's code, where no reply came. */
    public readonly code?: string,
  ) {
    super(message);
  }
}

export interface HttpOptions {
  /** How long a server may stay silent. */
  readonly timeoutMs: number;
  /** Hosts, each with its port, that the user allows without TLS. */
  readonly plainHttpHosts: readonly string[];
}

export interface Request {
  readonly method: Dispatcher.HttpMethod;
  readonly url: URL;
  readonly headers?: Readonly<Record<string, string>>;
  /** A stream is given as a function, since a request may have to be sent again. */
  readonly body?: string | Buffer | (() => Readable);
  /** Takes the body of a 200 as it arrives, in place of `Reply.body`. */
  readonly sink?: (pieces: AsyncIterable<Buffer>) => Promise<void>;
  /** The most bytes that `Reply.body` may hold. */
  readonly limit?: number;
}

export interface Reply {
  /** Where the reply came from, after any redirects. */
  readonly url: URL;
  readonly status: number;
  readonly headers: Headers;
  readonly body: Buffer;
}

/** What undici says of a failed attempt. */
interface Failure extends Error {
  readonly code?: string;
  readonly statusCode?: number;
  readonly headers?: Record<string, string | undefined>;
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
const PROXY_WANTS_LOGIN = '407';
const BAD_CERTIFICATE = /CERT|UNABLE_TO_VERIFY|UND_ERR_PRX_TLS/;

export function describeStatus({ status }: Pick<Reply, 'status'>): string {
  return `${status} ${STATUS_CODES[status] ?? ''}`.trim();
}

/** undici's requests, retries and proxies, with our rules for plain HTTP and for where a credential may go. */
export class Http {
  private readonly routes: Routes;

  constructor(
    private readonly options: HttpOptions,
    private readonly notify: (message: string) => void,
  ) {
    this.routes = new Routes(options.timeoutMs);
  }

  /** HTTPS, unless the user asked otherwise or the registry is on loopback and does not speak it. */
  public async originOf(host: string): Promise<URL> {
    if (!URL.canParse(`https://${host}`)) throw new RegistryError(`${host} is not a valid host and port. Correct it.`);
    const [secure, plain] = [new URL(`https://${host}`), new URL(`http://${host}`)];
    if (this.options.plainHttpHosts.includes(host)) return plain;
    if (!isLoopback(secure)) return secure;
    try {
      await this.sendBy(this.routes.to(secure).dispatcher, { method: 'HEAD', url: new URL('/v2/', secure) });
      return secure;
    } catch (error) {
      const { code = '' } = error as RegistryError;
      if (BAD_CERTIFICATE.test(code) || code === PROXY_WANTS_LOGIN) throw error;
      return plain;
    }
  }

  /** A URL that a server at `from` has named, if it is safe to go there. */
  public follow(from: URL, location: string, purpose: string): URL {
    if (!URL.canParse(location, from.href)) throw new RegistryError(`${from.host} named ${purpose} that is not a URL.`);
    const to = new URL(location, from);
    to.username = to.password = '';
    const isLocal = isLoopback(from) && isLoopback(to);
    const allowsPlain = isLocal || to.origin === from.origin || this.options.plainHttpHosts.includes(to.host);
    if (to.protocol === 'https:' || (to.protocol === 'http:' && allowsPlain)) return to;
    const fix = to.protocol === 'http:' ? ` If you trust it, give --plain-http ${to.host}.` : '';
    throw new RegistryError(`${from.host} named ${purpose} at ${to.host} that does not use HTTPS.${fix}`);
  }

  /** Follows redirects. Neither a credential nor a token request's body goes to another origin. */
  public async send(first: Request): Promise<Reply> {
    let request = first;
    for (let count = 0; count <= MOST_REDIRECTS; count++) {
      const reply = await this.sendBy(this.retrying(request.url), request);
      const location = reply.headers.get('location');
      if (!REDIRECTS.includes(reply.status) || !location) return reply;
      const url = this.follow(request.url, location, 'a redirect');
      if (url.origin === request.url.origin) {
        request = { ...request, url };
      } else {
        const headers = Object.entries(request.headers ?? {}).filter(([name]) => name !== 'authorization');
        const withoutBody = request.method === 'POST' && { method: 'GET' as const, body: undefined };
        request = { ...request, url, headers: Object.fromEntries(headers), ...withoutBody };
      }
    }
    throw new RegistryError(`${first.url.host} redirected more than ${MOST_REDIRECTS} times.`);
  }

  /** undici also resumes a download that broke off. */
  private retrying(url: URL): Dispatcher {
    const retry: RetryHandler.RetryCallback = (failure: Failure, { state }, done) => {
      const backOff = FIRST_PAUSE_MS * 2 ** (state.counter - 1);
      const isLast = state.counter >= ATTEMPTS;
      if (!BUSY.includes(failure.statusCode ?? 0)) {
        if (isLast || !BROKEN_CONNECTION.includes(failure.code ?? '')) done(failure);
        else setTimeout(done, backOff);
        return null;
      }
      const pause = retryAfterMs(failure) ?? backOff;
      const answer = `${url.host} answered ${describeStatus({ status: failure.statusCode! })}`;
      if (pause > LONGEST_PAUSE_MS) {
        done(new RegistryError(`${answer}, and asks for a wait of ${Math.ceil(pause / 1000)} s. Try again then.`));
      } else if (isLast) {
        done(new RegistryError(`${answer}, ${ATTEMPTS} times. Try again later.`));
      } else {
        this.notify(`${answer}; waiting ${pause / 1000} s`);
        // A timer may fire a millisecond early.
        setTimeout(done, pause + 1);
      }
      return null;
    };
    return new RetryAgent(this.routes.to(url).dispatcher, { statusCodes: BUSY, retry });
  }

  private async sendBy(dispatcher: Dispatcher, request: Request): Promise<Reply> {
    const { method, url, body, sink, limit = LARGEST_BODY } = request;
    const response = await dispatcher
      .request({
        origin: url.origin,
        path: url.pathname + url.search,
        method,
        headers: { 'user-agent': 'cdk8s-operator-kit', ...request.headers },
        body: typeof body === 'function' ? body() : body,
      })
      .catch((failure) => Promise.reject(this.explain(failure, url)));
    const headers = new Headers(Object.entries(response.headers).map(([name, value]) => [name, [value].flat().join()]));
    const reply = { url, status: response.statusCode, headers, body: Buffer.alloc(0) };
    try {
      const pieces = this.piecesOf(response.body, url);
      if (!sink || reply.status !== 200) return { ...reply, body: await gather(pieces, limit, url.host) };
      await sink(pieces);
      return reply;
    } finally {
      response.body.on('error', () => {}).destroy();
    }
  }

  private async *piecesOf(body: Readable, url: URL): AsyncIterable<Buffer> {
    try {
      yield* body;
    } catch (failure) {
      throw this.explain(failure as Failure, url);
    }
  }

  private explain(failure: Failure, url: URL): InputError {
    if (failure instanceof InputError) return failure;
    const { code = '', message } = failure as Failure;
    const { host } = url;
    const { proxy } = this.routes.to(url);
    const refusal = /^Proxy response \((\d+)\)/.exec(message)?.[1];
    const fail = (text: string): RegistryError => new RegistryError(text, code);
    if (refusal) {
      const answer = describeStatus({ status: Number(refusal) });
      const fix = "Check the proxy's login, or list the host in NO_PROXY";
      return new RegistryError(
        `${proxy} answered ${answer} for ${host}. ${fix}.`,
        refusal === PROXY_WANTS_LOGIN ? refusal : code,
      );
    }
    if (code.endsWith('TIMEOUT') || code === 'ETIMEDOUT') {
      const seconds = this.options.timeoutMs / 1000;
      return fail(`${host} did not answer within ${seconds} s. Check the network, or raise --timeout.`);
    }
    if (BROKEN_CONNECTION.includes(code) || code === 'UND_ERR_REQ_RETRY') {
      return fail(`the reply from ${host} was cut short. Try again.`);
    }
    if (BAD_CERTIFICATE.test(code)) {
      return fail(`the certificate of ${host} is not trusted (${code}). Name its CA's file in NODE_EXTRA_CA_CERTS.`);
    }
    if (code.startsWith('ERR_SSL')) {
      return fail(`${host} does not speak HTTPS. If you trust it, give --plain-http ${host}.`);
    }
    const route = proxy ? ` through ${proxy}` : '';
    return fail(`${host} could not be reached${route}${code && ` (${code})`}. Check the name and the network.`);
  }
}

/** The whole of a stream, unless it is longer than `limit` bytes. */
export async function gather(stream: AsyncIterable<Buffer>, limit: number, sender: string): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of stream) {
    size += piece.length;
    if (size > limit) throw new RegistryError(`${sender} sent more than ${limit / 2 ** 20} MiB in one reply.`);
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}

/** The header holds a number of seconds, or a date. */
function retryAfterMs({ headers }: Failure): number | undefined {
  const value = headers?.['retry-after'] ?? '';
  const pause = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(pause) ? undefined : Math.max(pause, 0);
}
