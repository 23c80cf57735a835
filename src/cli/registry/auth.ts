import { parseJsonObject } from '../../core/util/json';
import { Credential } from './credentials';
import { describeStatus, Http, RegistryError, Reply, Request } from './http';

const CHALLENGE_PART = /([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g;
const HEADER_SAFE = /^[\x21-\x7e]+$/;

/** The parameters of each scheme in a `WWW-Authenticate` header. */
function parseChallenges(header: string): Map<string, Map<string, string>> {
  const challenges = new Map<string, Map<string, string>>();
  let parameters: Map<string, string> | undefined;
  for (const [, name, quoted, bare] of header.matchAll(CHALLENGE_PART)) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value === undefined) challenges.set(name.toLowerCase(), (parameters = new Map()));
    else parameters?.set(name.toLowerCase(), value);
  }
  return challenges;
}

/** The `Authorization` header that answers a 401, or undefined when there is none to give. */
export async function answerChallenge(
  http: Http,
  refusal: Reply,
  wanted: { readonly path: string; readonly scopes: readonly string[] },
  credential: Credential | undefined,
): Promise<string | undefined> {
  const challenges = parseChallenges(refusal.headers.get('www-authenticate') ?? '');
  const bearer = challenges.get('bearer');
  if (!bearer) return challenges.has('basic') && credential?.basic ? `Basic ${credential.basic}` : undefined;

  let token: unknown = credential?.registryToken;
  if (token === undefined) {
    const realm = bearer.get('realm');
    if (!realm) throw new RegistryError(`${refusal.url.host} wants a token, and names no token service.`);
    const url = http.follow(refusal.url, realm, 'a token service');
    const asked = bearer.get('scope')?.split(' ') ?? [`repository:${wanted.path}:pull`];
    const parameters = new URLSearchParams();
    for (const scope of new Set([...asked, ...wanted.scopes])) parameters.append('scope', scope);
    if (bearer.has('service')) parameters.set('service', bearer.get('service')!);
    const reply = await http.send(tokenRequest(url, parameters, credential));
    if ([400, 401, 403].includes(reply.status)) return undefined;
    if (reply.status !== 200) {
      throw new RegistryError(`the token service at ${url.host} answered ${describeStatus(reply)}.`);
    }
    const answer = parseJsonObject(reply.body.toString());
    token = answer?.token || answer?.access_token;
  }
  if (typeof token === 'string' && HEADER_SAFE.test(token)) return `Bearer ${token}`;
  throw new RegistryError(`no usable token was given for ${refusal.url.host}. Check its token service.`);
}

function tokenRequest(url: URL, parameters: URLSearchParams, credential: Credential | undefined): Request {
  if (credential?.identityToken) {
    const grant = {
      grant_type: 'refresh_token',
      refresh_token: credential.identityToken,
      client_id: 'cdk8s-operator-kit',
    };
    // OAuth takes the scopes as one field.
    const form = { ...Object.fromEntries(parameters), scope: parameters.getAll('scope').join(' '), ...grant };
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    return { method: 'POST', url, headers, body: String(new URLSearchParams(form)) };
  }
  for (const [name, value] of parameters) url.searchParams.append(name, value);
  return { method: 'GET', url, headers: credential?.basic ? { authorization: `Basic ${credential.basic}` } : {} };
}
