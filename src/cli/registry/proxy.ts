import { BlockList, isIP } from 'node:net';
import { Agent, Dispatcher, Pool, ProxyAgent } from 'undici';
import { InputError } from '../../core/util/errors';

interface Route {
  readonly dispatcher: Dispatcher;
  /** How messages name the proxy, without its login. */
  readonly proxy?: string;
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(?:localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(hostname);
}

/** Connections, direct or through the environment's proxy. undici's own choice knows no subdomains or address ranges. */
export class Routes {
  private readonly byProxy = new Map<string | undefined, Route>();

  constructor(private readonly timeoutMs: number) {}

  public to(url: URL): Route {
    const proxy = proxyFor(url, process.env);
    if (!this.byProxy.has(proxy?.href)) this.byProxy.set(proxy?.href, this.through(proxy));
    return this.byProxy.get(proxy?.href)!;
  }

  private through(proxy: URL | undefined): Route {
    const timeouts = { headersTimeout: this.timeoutMs, bodyTimeout: this.timeoutMs };
    const connect = { timeout: this.timeoutMs };
    if (!proxy) return { dispatcher: new Agent({ ...timeouts, connect }) };
    const dispatcher = new ProxyAgent({
      ...timeouts,
      uri: proxy.href,
      proxyTls: connect,
      // Proxies commonly refuse a tunnel to any port but that of HTTPS.
      proxyTunnel: false,
      clientFactory: (origin, options) => new Pool(origin, { ...options, ...timeouts }),
    });
    return { dispatcher, proxy: `the proxy at ${proxy.host}` };
  }
}

/** The proxy for a URL, by the variables that Docker, Helm and kubectl read. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const read = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const variable = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const value = read(variable);
  const exempt = read('NO_PROXY')
    .toLowerCase()
    .split(/[\s,]+/);
  if (value === '' || exempt.some((entry) => covers(entry, url))) return undefined;

  const text = value.includes('://') ? value : `http://${value}`;
  const proxy = URL.canParse(text) ? new URL(text) : undefined;
  // A proxy on another machine cannot reach this one's loopback.
  if (isLoopback(url) && !(proxy && isLoopback(proxy))) return undefined;
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy;
  throw new InputError(`${variable} is not the URL of an HTTP proxy. Write it as "http://proxy.example.com:3128".`);
}

function covers(entry: string, url: URL): boolean {
  const hostname = url.hostname.replace(/^\[|\]$/g, '');
  if (entry === '*' || entry === hostname) return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) {
    const family = isIP(network);
    if (family === 0 || family !== isIP(hostname) || Number(bits) > (family === 4 ? 32 : 128)) return false;
    const [range, type] = [new BlockList(), family === 4 ? 'ipv4' : 'ipv6'] as const;
    range.addSubnet(network, Number(bits), type);
    return range.check(hostname, type);
  }
  const [, domain, port] = /^\*?\.?(.*?)(?::(\d+))?$/.exec(entry)!;
  if (domain === '' || (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80')))) return false;
  return url.hostname === domain || url.hostname.endsWith(`.${domain}`);
}
