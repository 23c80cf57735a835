import { groupKindOf, groupOf, identityOf, KubeObject, versionOf } from '../../core/kube/object';
import { groupBy } from '../../core/util/collections';
import { gather, KubectlError, shares } from './kubectl';
import { ServedKind } from './served-kinds';
import { Session } from './session';

/** From this many objects of a kind, one list is cheaper than a request for each. */
const FEWEST_TO_LIST = 30;
/** A list is given up when the cluster has this many times more of the kind than we want. */
const MOST_LISTED_PER_WANTED = 4;
const CONVERSION_FAILED = /conversion webhook for ([^/\s]+)\/\w+, Kind=(\w+) failed/;

/** Objects as the cluster holds them at one moment. */
export class LiveObjects {
  private readonly byIdentity: Map<string, KubeObject>;

  constructor(
    objects: readonly KubeObject[],
    private readonly unreadableKinds: ReadonlySet<string> = new Set(),
  ) {
    this.byIdentity = new Map(objects.map((object) => [identityOf(object), object]));
  }

  public get(object: KubeObject): KubeObject | undefined {
    return this.byIdentity.get(identityOf(object));
  }

  /** The object may exist, but its conversion webhook is down. That must not stop the run that mends the webhook. */
  public isUnreadable(object: KubeObject): boolean {
    return !this.get(object) && this.unreadableKinds.has(groupKindOf(object));
  }
}

/** Reads those of `objects` that exist. */
export async function readLive(session: Session, objects: readonly KubeObject[]): Promise<LiveObjects> {
  const references = objects.flatMap((object) => session.served.referenceTo(object) ?? []);
  const kinds = [...groupBy(references, groupKindOf).values()];
  const unlisted: KubeObject[][] = [];
  const listed = await gather(kinds, async (ofKind) => {
    const items = ofKind.length >= FEWEST_TO_LIST ? await tryList(session, ofKind) : undefined;
    if (!items) unlisted.push(ofKind);
    return items ?? [];
  });
  const unreadableKinds = new Set<string>();
  const named = await gather(shares(unlisted.flat()), async (share): Promise<KubeObject[]> => {
    const argv = ['get', '--ignore-not-found', '--show-managed-fields', '-o', 'json'];
    const { stdout, errors } = await session.kubectl.run(argv, share);
    for (const error of errors) {
      const match = CONVERSION_FAILED.exec(error);
      if (!match) throw new KubectlError('read the objects on the cluster', error);
      unreadableKinds.add(`${match[2]}.${match[1]}`);
    }
    if (stdout.trim() === '') return [];
    const result = JSON.parse(stdout);
    return result.kind === 'List' ? result.items : [result];
  });
  const found = [...listed, ...named];
  session.secrets.collect(found.filter(({ kind }) => kind === 'Secret'));
  return new LiveObjects(found, unreadableKinds);
}

/** Every object of a kind in a namespace. None when the kind is not served. */
export async function listLive(
  session: Session,
  groupKind: string,
  namespace: string,
  { labelSelector }: { readonly labelSelector?: string } = {},
): Promise<KubeObject[]> {
  const served = session.served.find(groupKind);
  if (!served) return [];
  const resource = [served.plural, versionOf(served), groupOf(served)].join('.');
  const selector = labelSelector ? [`--selector=${labelSelector}`] : [];
  const argv = ['get', resource, `--namespace=${namespace}`, ...selector, '--show-managed-fields', '-o', 'json'];
  return itemsOf(JSON.parse(await session.kubectl.output(`list ${served.plural} in ${namespace}`, argv)), served);
}

/** Undefined when the user may not list, or the list is too long to pay off. */
async function tryList(session: Session, wanted: readonly KubeObject[]): Promise<KubeObject[] | undefined> {
  const served = session.served.of(wanted[0])!;
  const { namespace } = wanted[0].metadata;
  const shared = wanted.every(({ metadata }) => metadata.namespace === namespace) ? namespace : undefined;
  const url = listUrl(served, shared, { limit: String(wanted.length * MOST_LISTED_PER_WANTED) });
  const { ok, stdout } = await session.kubectl.run(['get', '--raw', session.kubectl.serverPath + url]);
  const list = ok ? JSON.parse(stdout) : undefined;
  return list && !list.metadata?.continue ? itemsOf(list, served) : undefined;
}

function listUrl(served: ServedKind, namespace: string | undefined, query: Record<string, string>): string {
  const root = served.apiVersion.includes('/') ? 'apis' : 'api';
  const scope = namespace ? `namespaces/${encodeURIComponent(namespace)}/` : '';
  return `/${root}/${served.apiVersion}/${scope}${served.plural}?${new URLSearchParams(query)}`;
}

function itemsOf(list: { items?: KubeObject[] }, { apiVersion, kind }: ServedKind): KubeObject[] {
  return (list.items ?? []).map((item) => ({ ...item, apiVersion, kind }));
}
