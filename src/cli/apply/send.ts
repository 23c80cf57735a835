import { groupKindOf, KubeObject } from '../../core/kube/object';
import { FIELD_MANAGER } from '../../core/kube/phases';
import { gather, isUnreachable, KubectlError, shares } from './kubectl';
import { Issue, Session } from './session';

export const APPLY: readonly string[] = [
  'apply',
  '--server-side',
  '--force-conflicts',
  `--field-manager=${FIELD_MANAGER}`,
];
export const DRY_RUN = '--dry-run=server';

const WEBHOOK_DOWN = /failed calling webhook|conversion webhook for .* failed/;
const SERVER_BUSY =
  /^Error from server \((?:TooManyRequests|ServiceUnavailable|Timeout|ServerTimeout)\)|etcdserver: (?:leader changed|request timed out)/;
const LACKS_SOMETHING =
  /(?:namespaces|serviceaccount|roles\.rbac\S*) "([^"]+)" not found|no PriorityClass with name (\S+)/;

/** Whether the same request may well pass in a moment. */
export function isTransient(error: string): boolean {
  return WEBHOOK_DOWN.test(error) || SERVER_BUSY.test(error);
}

export function isUnknownKind(error: string): boolean {
  return error.includes('no matches for kind');
}

/** The name of the namespace, account, role or class for want of which the server refused an object. */
export function lackedNameIn(error: string): string | undefined {
  const match = LACKS_SOMETHING.exec(error);
  return match?.[1] ?? match?.[2];
}

interface SendOptions {
  /** Whether to hold back the server's warnings, as the objects will be sent again. */
  readonly quiet?: boolean;
  /**
   * Whether an error must be tied to its exact object, which may take more calls.
   * If none is, each object that may have failed is returned with one of the errors.
   */
  isWorthTracing(error: string): boolean;
  /** What to send in the place of an object. */
  sentAs?(object: KubeObject): KubeObject;
}

/** Runs a kubectl verb over the objects, and returns those that the server refused. */
export function send(
  session: Session,
  verb: readonly string[],
  objects: readonly KubeObject[],
  options: SendOptions,
): Promise<Issue[]> {
  const trace = async (batch: readonly KubeObject[]): Promise<Issue[]> => {
    if (!verb.includes(DRY_RUN)) await session.beforeWrite();
    const sent = options.sentAs ? batch.map(options.sentAs) : batch;
    const { stdout, errors, warnings } = await session.kubectl.run([...verb, '-o', 'name'], sent);
    if (!options.quiet) for (const warning of warnings) session.warn(session.hide(warning));
    if (errors.length === 0) return [];
    const outage = errors.find(isUnreachable);
    if (outage) throw new KubectlError('reach the cluster', outage);
    const suspects = suspectsAmong(batch, stdout);
    if (suspects.length === 0) throw new KubectlError(verb[0], errors[0]);
    if (suspects.length === 1) return [{ object: suspects[0], reason: errors.join('\n') }];
    // Many errors name no object. They come in the order of the input, after those about unknown kinds.
    if (errors.length === suspects.length && !errors.some(isUnknownKind)) {
      return suspects.map((object, index) => ({ object, reason: errors[index] }));
    }
    if (!errors.some(options.isWorthTracing)) return suspects.map((object) => ({ object, reason: errors[0] }));
    const half = Math.floor(suspects.length / 2);
    return [...(await trace(suspects.slice(0, half))), ...(await trace(suspects.slice(half)))];
  };
  return gather(shares(objects), trace);
}

/** kubectl prints what passed without its namespace, so namesakes of a refused object are suspects too. */
function suspectsAmong(batch: readonly KubeObject[], stdout: string): KubeObject[] {
  const printedName = (object: KubeObject): string => `${groupKindOf(object).toLowerCase()}/${object.metadata.name}`;
  const missing = new Map<string, number>();
  for (const name of batch.map(printedName)) missing.set(name, (missing.get(name) ?? 0) + 1);
  for (const name of stdout.split(/\r?\n/)) missing.set(name, (missing.get(name) ?? 0) - 1);
  return batch.filter((object) => missing.get(printedName(object))! > 0);
}

/** Sends once. Throws at a refusal that will last, and returns the objects to send again. */
export async function sendOrFail(
  session: Session,
  verb: readonly string[],
  objects: readonly KubeObject[],
  mayPassLater: (error: string) => boolean = isTransient,
): Promise<Issue[]> {
  const issues = await send(session, verb, objects, { isWorthTracing: (error) => !mayPassLater(error) });
  const refused = issues.filter(({ reason }) => !mayPassLater(reason));
  if (refused.length > 0) throw session.failure(`the server refused to ${verb[0]}:`, refused);
  return issues;
}
