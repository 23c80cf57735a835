import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { DOCKER_HUB, normalizeRegistry } from '../../core/image/reference';
import { InputError, show } from '../../core/util/errors';
import { readText } from '../../core/util/files';
import { isRecord, Json, JsonObject, parseJsonObject } from '../../core/util/json';
import { RegistryError } from './http';

export interface Credential {
  /** `user:password` in base64. */
  readonly basic?: string;
  /** A refresh token, for the token service. */
  readonly identityToken?: string;
  /** A bearer token, for the registry itself. */
  readonly registryToken?: string;
}

export const DOCKER_HUB_API = 'registry-1.docker.io';

/** The name under which `docker login` files Docker Hub. */
const DOCKER_HUB_SERVER = 'https://index.docker.io/v1/';
/** The user name by which a helper says that its secret is a refresh token. */
const TOKEN_USER = '<token>';

/** Where Docker, Podman and Helm keep their logins, in the order in which they are tried. */
function loginFiles(): string[] {
  const { REGISTRY_AUTH_FILE, DOCKER_CONFIG, XDG_RUNTIME_DIR, XDG_CONFIG_HOME, HELM_REGISTRY_CONFIG } = process.env;
  const configs = XDG_CONFIG_HOME || join(homedir(), '.config');
  return [
    REGISTRY_AUTH_FILE,
    join(DOCKER_CONFIG || join(homedir(), '.docker'), 'config.json'),
    XDG_RUNTIME_DIR && join(XDG_RUNTIME_DIR, 'containers/auth.json'),
    join(configs, 'containers/auth.json'),
    HELM_REGISTRY_CONFIG || join(configs, 'helm/registry/config.json'),
  ].filter((file): file is string => Boolean(file));
}

/** What `docker login` and its like have stored. Nothing is read until a registry asks for a credential. */
export class Logins {
  private readonly files: LoginFile[];

  constructor(timeoutMs: number, notify: (message: string) => void) {
    this.files = loginFiles().map((file) => new LoginFile(file, timeoutMs, notify));
  }

  /** The login for the longest part of the repository's path, in any file; else the first for its registry. */
  public async of(registry: string, path: string): Promise<Credential | undefined> {
    for (const steps = path.split('/'); steps.length > 0; steps.pop()) {
      for (const file of this.files) {
        const credential = file.forPath([registry, ...steps].join('/'));
        if (credential) return credential;
      }
    }
    for (const file of this.files) {
      const credential = await file.forRegistry(registry);
      if (credential) return credential;
    }
    return undefined;
  }
}

class LoginFile {
  private readonly byRegistry = new Map<string, Promise<Credential | undefined>>();
  private config?: JsonObject;

  constructor(
    private readonly file: string,
    private readonly timeoutMs: number,
    private readonly notify: (message: string) => void,
  ) {}

  public forPath(path: string): Credential | undefined {
    return fromAuths(entryFor((this.config ??= this.readConfig()).auths, path));
  }

  public forRegistry(registry: string): Promise<Credential | undefined> {
    if (!this.byRegistry.has(registry)) this.byRegistry.set(registry, this.find(registry));
    return this.byRegistry.get(registry)!;
  }

  private async find(registry: string): Promise<Credential | undefined> {
    const { credHelpers, credsStore } = (this.config ??= this.readConfig());
    const helper = entryFor(credHelpers, registry) ?? credsStore;
    const fromHelper = helper ? await this.askHelper(helper, registry) : undefined;
    return fromHelper ?? this.forPath(registry);
  }

  private readConfig(): JsonObject {
    if (!existsSync(this.file)) return {};
    try {
      const text = readText(this.file);
      const config = text.trim() === '' ? {} : parseJsonObject(text);
      if (config) return config;
      throw new InputError(`${this.file} is not a JSON object. Mend it, or remove it and log in again.`);
    } catch (error) {
      throw error instanceof InputError ? new RegistryError(error.message) : error;
    }
  }

  /** A helper that fails costs only its credential, since the image may well be public. */
  private async askHelper(helper: Json, registry: string): Promise<Credential | undefined> {
    if (typeof helper !== 'string' || !/^[\w.-]+$/.test(helper)) {
      throw new RegistryError(`${this.file} names the credential helper ${show(helper)}. Give a name, such as "pass".`);
    }
    const program = `docker-credential-${helper}`;
    const { error, stdout } = await new Promise<{ error: { code?: unknown } | null; stdout: string }>((resolve) => {
      const child = execFile(program, ['get'], { env: process.env, timeout: this.timeoutMs }, (failure, text) =>
        resolve({ error: failure, stdout: text }),
      );
      child.stdin?.on('error', () => {}).end(registry === DOCKER_HUB ? DOCKER_HUB_SERVER : registry);
    });
    const answer = error ? undefined : parseJsonObject(stdout);
    if (typeof answer?.Secret === 'string') {
      const { Username: username, Secret: password } = answer;
      return fromAuths(username === TOKEN_USER ? { identitytoken: password } : { username, password });
    }
    if (!/credentials not found/i.test(stdout)) {
      const fault = error?.code === 'ENOENT' ? 'is not on PATH' : 'failed';
      this.notify(`warning: ${program}, which ${this.file} names, ${fault}. Going on without it for ${registry}.`);
    }
    return undefined;
  }
}

/** A key is a host, a host and a path, or a URL, whose path means nothing. Docker Hub has several names. */
function entryFor(entries: Json, wanted: string): Json {
  if (!isRecord(entries)) return undefined;
  if (Object.hasOwn(entries, wanted)) return entries[wanted];
  const key = Object.keys(entries).find((server) => {
    const bare = server.replace(/^https?:\/\/([^/]*).*/, '$1').replace(/(\/v[12])?\/?$/, '');
    const [host, ...path] = bare.split('/');
    const registry = normalizeRegistry(host);
    return [registry === DOCKER_HUB_API ? DOCKER_HUB : registry, ...path].join('/') === wanted;
  });
  return key === undefined ? undefined : entries[key];
}

function fromAuths(entry: Json): Credential | undefined {
  const text = (field: string): string | undefined => (typeof entry?.[field] === 'string' && entry[field]) || undefined;
  const [auth, username] = [text('auth'), text('username')];
  const pair = auth ? Buffer.from(auth, 'base64') : username && Buffer.from(`${username}:${text('password') ?? ''}`);
  const credential = {
    basic: pair ? pair.toString('base64') : undefined,
    identityToken: text('identitytoken'),
    registryToken: text('registrytoken'),
  };
  return Object.values(credential).some(Boolean) ? credential : undefined;
}
